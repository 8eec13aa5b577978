"""The RBM with biases: its kinds of unit, one Gibbs step, training, likelihood and completion."""
