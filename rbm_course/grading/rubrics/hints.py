"""What a student is told about each named mistake. A hint never holds the solution."""

BORROWED = "calls-our-function"
HINTS = {
    "transposed": "Rows and columns have changed places. Write the shape beside every array: "
    "weights are hidden x visible, and each case is a column.",
    "input-not-sampled": "The data can be grey, but visible units are on or off. Which of your "
    "steps still sees the data as it came in?",
    "wrong-axis": "A sum, a mean or a count runs along the wrong axis. Which axis holds the cases?",
    "mean-over-all-pairs": "Every hidden column is meeting every visible column. Each belongs "
    "with just one.",
    "hard-coded-size": "This works for one size only. Take every size from the arguments.",
    "elementwise-product": "In NumPy, * multiplies cell by cell. Where does the formula ask for "
    "a matrix product?",
    "sum-not-mean": "Your result grows with the number of cases. Should it?",
    "last-hidden-sampled": "Sampling the last hidden layer only adds noise. What does the sheet "
    "use there?",
    "reconstruction-not-sampled": "The reconstruction is a state of binary units. What do your "
    "later steps receive?",
    "hidden-not-sampled": "Probabilities stand where the sheet has a sampled hidden state. What "
    "drives your next layer, and what goes into your gradient?",
    "sampled-twice": "One layer is sampled twice. Is the state in your gradient the very one "
    "that drove the next layer?",
    "wrong-sampler": "Each unit needs a fresh random number of its own, and is on when that "
    "number is below its probability.",
    "chains-restarted": "A persistent chain carries on from where the last update left it.",
    "weights-in-gradient": "The weights themselves have got into the gradient. Differentiate the "
    "goodness by one weight: what is left? Updating the weights is the caller's job.",
    "returns-nothing": "The function gives back None. Printing a value does not return it.",
    "overflow": "Right for small weights, but exp overflows for large ones. Can you keep its "
    "argument from being large?",
    "wrong-sign": "A sign is the wrong way round. Work through the sheet's example by hand.",
    "mutates-input": "The function changes an array that its caller passed in. Look for +=, *=, "
    "/=, out= and assignments to a slice.",
    "not-normalised": "Probabilities must add up to 1 over all states. What sees to that?",
    "wrong-step-count": "The loop does not take as many steps as it was asked to.",
    "known-pixels-changed": "Pixels that were given must keep their values at every step.",
    "no-loops": "The numbers are right, but the sheet asks for your own loops over the cells, "
    "with no @, sum, dot, matmul or einsum.",
    "not-compiled": "The numbers are right, but Python is still running the loops.",
    BORROWED: "This hands the task to rbm_course's own function. Write it yourself.",
}
