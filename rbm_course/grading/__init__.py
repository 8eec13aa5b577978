"""Hand out assignments, check one student's solution, or mark a whole class.

To follow one solution as it is marked, read these in order:

    checking.py       `check`, which turns a file or some functions into a job (job.py)
    supervisor.py     sends the job to another process, where it can be stopped
    child/running.py  loads the student's functions there, and goes through the tasks
    child/marking.py  decides one task's verdict, by comparing results (child/probes.py)
    report.py         shows the verdicts

rubrics/ says what a task is, and source/ reads code without running it. judge.py and
enumeration.py compare random results. classes/ marks a class. handouts/ writes the handouts.
"""

import lazy_loader

# Imported on first use, since the process that runs a student's code starts by loading this file.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
