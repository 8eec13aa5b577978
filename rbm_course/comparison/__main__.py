"""`python -m rbm_course.comparison` records R's answers again, for computers without R."""

from rbm_course.comparison.comparing import record

if __name__ == "__main__":
    record()
