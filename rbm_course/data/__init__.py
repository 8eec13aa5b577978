"""Files to arrays: the data that users bring, the stand-in digits, and saved weights."""

from rbm_course.data.dataset import Dataset as Dataset
from rbm_course.data.digits import load_digits as load_digits
from rbm_course.data.reading import read_course_sets as read_course_sets
from rbm_course.data.reading import read_data as read_data
from rbm_course.data.weights import load_weights as load_weights
from rbm_course.data.weights import save_weights as save_weights
