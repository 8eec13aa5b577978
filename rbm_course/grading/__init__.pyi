from .checking import check as check
from .classes.marking import grade as grade
from .gradescope import write_autograder as write_autograder
from .handouts.writing import write_assignment as write_assignment
from .rubrics import Size as Size
from .rubrics import Task as Task
from .rubrics import with_marks as with_marks
