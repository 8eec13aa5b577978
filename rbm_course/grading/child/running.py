"""Mark the job in a folder, telling the supervisor of each step before taking it."""

import os
import pickle
import sys
import traceback
import warnings
from dataclasses import asdict
from pathlib import Path
from typing import NoReturn

import numpy as np

from rbm_course.grading.child.attempts import verdicts
from rbm_course.grading.child.borrowing import install_stand_ins
from rbm_course.grading.child.channel import Channel
from rbm_course.grading.child.loading import load
from rbm_course.grading.child.probes import probes_for
from rbm_course.grading.job import JOB_FILE, Job
from rbm_course.grading.rubrics import tasks_of
from rbm_course.grading.sampling import seed_everything


def prepare(folder: str) -> Job:
    """Do all that needs no student's code. Doing it again costs nothing."""
    job = pickle.loads(Path(folder, JOB_FILE).read_bytes())
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    install_stand_ins()
    for name in job.task_names:
        probes_for(tasks_of(job.rules.assignment)[name], job.rules.seed)
    return job


def run(folder: str) -> NoReturn:
    os.chdir(folder)
    channel = Channel()
    try:
        mark(prepare(folder), channel)
    except Exception:  # what the student's code raises is caught where it is called
        channel.send("fault", traceback.format_exc())
    finally:
        channel.send("finished")
        os._exit(0)


def mark(job: Job, channel: Channel) -> None:
    tasks, names = tasks_of(job.rules.assignment), job.task_names
    nowhere = Path(os.devnull).open("r+", encoding="utf-8", errors="replace")  # noqa: SIM115
    sys.stdin = sys.stdout = sys.stderr = nowhere
    for descriptor in (0, 1, 2):
        os.dup2(nowhere.fileno(), descriptor)
    if any(task.must_be_compiled for task in tasks.values()):
        # Quick to compile, safe to run, and kept out of the real cache.
        os.environ.update(NUMBA_OPT="0", NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=str(Path.cwd()))
    if job.rules.user is not None and sys.platform != "win32":
        os.environ["HOME"] = str(Path.cwd())
        os.chown(".", job.rules.user, job.rules.user)
        os.setgroups([])
        os.setgid(job.rules.user)
        os.setuid(job.rules.user)
    sys.dont_write_bytecode = True
    sys.path += [str(Path.cwd()), *job.import_folders]
    channel.watch_progress([str(Path.cwd()), *job.import_folders[:1]])

    seed_everything(job.rules.seed)
    student = load(job, tasks, channel)
    for name in names:
        if name not in job.verdicts:
            for verdict in verdicts(tasks[name], tasks, student, job.rules, channel):
                channel.send("verdict", asdict(verdict))
