from .comparison import compare as compare
from .completion import fill_in as fill_in
from .core import cd1 as cd1
from .core import configuration_goodness as configuration_goodness
from .core import configuration_goodness_gradient as configuration_goodness_gradient
from .core import hidden_state_to_visible_probabilities as hidden_state_to_visible_probabilities
from .core import rbm as rbm
from .core import sample_bernoulli as sample_bernoulli
from .core import visible_state_to_hidden_probabilities as visible_state_to_hidden_probabilities
from .data import Dataset as Dataset
from .data import load_digits as load_digits
from .data import load_weights as load_weights
from .data import read_data as read_data
from .data import save_weights as save_weights
from .estimator import RBM as RBM
from .grading import check as check
from .grading import grade as grade
from .likelihood import estimate_log_partition as estimate_log_partition
from .likelihood import free_energy as free_energy
from .likelihood import log_likelihood as log_likelihood
from .likelihood import log_partition as log_partition
from .model import logistic as logistic
from .plots import melt as melt
from .plots import plot_weights as plot_weights
from .streams import runif as runif
from .streams import set_seed as set_seed

__version__: str
