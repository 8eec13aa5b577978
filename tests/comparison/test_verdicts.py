"""Harmless rewrites and faults of a port in each language, against the live programs."""

import pytest
from editing_ports import compare_port

from rbm_course.support.names import R_FUNCTIONS

UP, DOWN, GOODNESS, GRADIENT, SAMPLER, CD1, RBM = R_FUNCTIONS
RBINOM, RUNIF = "rbinom(length(p), 1, p)", "runif(length(p)) < p"
OWN = "is right, but spends its random numbers differently"
OCTAVE_SAMPLER = "1;\nfunction s = sample_bernoulli(p)\n  s = rand(size(p)) {} p;\nend\n"

# The suffix, the replacements to make in that port, and words of the verdict.
HARMLESS = [
    ("R", {RBINOM: RUNIF}, f"sample_bernoulli {OWN}"),
    ("R", {"<- sample_bernoulli": "<- function(p) (runif(p) < p) + 0"}, f"cd1 {OWN}"),
    (
        "R",
        {
            "1 / (1 + exp(-x))": "(1 + tanh(x / 2)) / 2",
            "(rbm_w, visible_state)": "(visible_state, rbm_w)",
        },
        "rounds to 0",
    ),
    (
        "R",
        {"(visible_state, hidden_state)": "(hidden_state, visible_state)"},
        "R and Python agree.",
    ),
    ("R", {"size = 100, momentum = 0.9": "size, momentum"}, "no defaults"),
    (
        "R",
        {"mini_batch_size = 100, momentum = 0.9": "momentum = 0.9, k = 1, mini_batch_size = 100"},
        "agree.",
    ),
    ("R", {"sample_bernoulli <-": "unused <-"}, "not checked: sample_bernoulli."),
    ("R", {"logistic <- ": "if (!exists('logistic')) logistic <- "}, "R and Python agree."),
    ("m", {"nargin < 5": "false"}, "no defaults"),
    ("py", {}, "its own initial weights"),
    (
        "py",
        {
            "1.0 * (": "(",
            "momentum=0.9": "*, momentum=0.9",
            "h @ v.T": "1.0 * h @ v.T",
            "(p)": "(p, rng)",
            "draw = sample_bernoulli": "draw = lambda p: sample_bernoulli(rng=generator, p=p)",
        },
        OWN,
    ),
    ("py", {"draw = sample_bernoulli": "draw = lambda p: generator.binomial(1, p)"}, f"cd1 {OWN}"),
    ("m", {}, "Octave and Python agree"),
    (
        "m",
        {"1;  %": OCTAVE_SAMPLER.format("<") + "%", "a4_rand(shape, prod(shape))": "rand(shape)"},
        OWN,
    ),
    (
        "m",
        {
            "gradient(v, h)": "gradient(hidden_state, v)\n h = hidden_state;",
            "(v0, h0)": "(h0, v0)",
            "(v1, h1)": "(h1, v1)",
        },
        "agree",
    ),
    (
        "m",
        {
            "1;  %": "global S\nS = 0.1;\nx = rbm(1, 2)\nexit\n%",
            "model = 0.1": "global S; model = S",
        },
        "lines of my.m: 3, 4.",
    ),
]

# As above, with the first function that differs before the words.
FAULTS = [
    ("R", {"/ ncol(visible_state)": "/ 100"}, GRADIENT, "visible_state of 11 x 21"),
    ("R", {"+ learning_rate": "+ 0.09"}, RBM, "learning_rate = 0.23"),
    ("R", {"momentum = 0.9": "momentum = 0.09"}, RBM, "is update 2."),
    ("R", {RBINOM: "runif(length(p)) > p"}, SAMPLER, "inverted"),
    ("R", {RBINOM: "runif(100)[1:min(100, length(p))] < p"}, SAMPLER, "its own draw"),
    ("R", {RBINOM: "runif(length(p)) < p^1.15"}, SAMPLER, "the right chance"),
    ("R", {RBINOM: RUNIF, "hidden_state = h1": "hidden_state = draw(h1)"}, CD1, "but not H1"),
    (
        "R",
        {RBINOM: RUNIF, "    speed <-": "if (update > 22) momentum <- 0\nspeed <-"},
        RBM,
        "is update 23.",
    ),
    ("R", {"<- sample_bernoulli": "<- function(p) (runif(nrow(p)) < p) + 0"}, CD1, "as often as"),
    ("R", {"nrow = num_hidden": "num_hidden, byrow = TRUE"}, RBM, "initial weights"),
    ("R", {"  model\n}": "  model\n}\nif (TRUE) { cd1 <- function(w, v) w }"}, CD1, "CD-1"),
    ("R", {"  model <- 0.1": "set.seed(1); model <- 0.1"}, RBM, "is update 1."),
    (
        "R",
        {
            "size = 100": "size = 40",
            "  speed <- 0": "stopifnot(ncol(training_data) %% mini_batch_size == 0); speed <- 0",
        },
        RBM,
        "n_iterations = 10",
    ),
    ("R", {"  v0 <- ": "set.seed(1); v0 <- "}, CD1, "as often as"),
    ("R", {"%% ncol(training_data)": "%% min(1000, ncol(training_data))"}, RBM, "is update 11."),
    ("py", {"1.0 * (": "("}, CD1, "booleans"),
    (
        "py",
        {"generator.random": "np.random.random", "start = ": "np.random.seed(0); start = "},
        RBM,
        "seeds the generator again",
    ),
    ("m", {"h * v'": "v * h'"}, GRADIENT, "transposed"),
    ("m", {"mean(sum": "sum(sum"}, GOODNESS, "Octave gives"),
    ("m", {"1;  %": OCTAVE_SAMPLER.format(">") + "%"}, SAMPLER, "inverted"),
    (
        "m",
        {"1;  %": OCTAVE_SAMPLER.format("<") + "%", "  v0 =": "rand('state', 0); v0 ="},
        CD1,
        "seeds the",
    ),
    ("m", {"size = 100": "size = 50"}, RBM, "n_iterations = 10"),
]


@pytest.fixture
def verdict(tmp_path):
    return lambda suffix, replacements: compare_port(tmp_path, suffix, replacements).attrs


@pytest.mark.parametrize(("suffix", "replacements", "words"), HARMLESS)
def test_harmless_rewrites_agree(verdict, suffix, replacements, words):
    found = verdict(suffix, replacements)
    assert found["first_function"] is None
    assert words in found["verdict"]


@pytest.mark.parametrize(("suffix", "replacements", "function", "words"), FAULTS)
def test_faults_are_placed(verdict, suffix, replacements, function, words):
    found = verdict(suffix, replacements)
    assert found["verdict"].startswith(f"The first function that differs is {function}.")
    assert words in found["verdict"]
