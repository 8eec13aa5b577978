"""What is marked: a `Task`, the inputs that it is given, and the assignments that list tasks."""

from rbm_course.grading.rubrics.catalogue import ASSIGNMENTS, tasks_of, with_marks
from rbm_course.grading.rubrics.inputs import Size
from rbm_course.grading.rubrics.task import Function, Task

__all__ = ["ASSIGNMENTS", "Function", "Size", "Task", "tasks_of", "with_marks"]
