"""The other processes: one that watches the clock, and one that runs a student's code.

__main__, watchdog   take each job, start a process for it, and enforce the limits
running              sets that process up, and marks each task in turn
loading, statements  get the student's functions, and skip the rest of the file
marking              decides one task's verdict: start reading here
probes, choosing     call a function on test inputs; choose those inputs
guarding, looping    notice calls to our answers; check for compiled loops
diagnosis, repairs   name the mistake in a wrong function
explaining           shows the smallest case that fails
"""
