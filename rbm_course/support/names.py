"""The names of the seven R functions, in R's order, for code that looks them up by name."""

R_FUNCTIONS = (
    "visible_state_to_hidden_probabilities",
    "hidden_state_to_visible_probabilities",
    "configuration_goodness",
    "configuration_goodness_gradient",
    "sample_bernoulli",
    "cd1",
    "rbm",
)
