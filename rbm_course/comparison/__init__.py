"""R and Python side by side, on the same data and seed."""

from rbm_course.comparison.comparing import compare as compare
