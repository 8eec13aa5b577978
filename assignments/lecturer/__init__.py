"""For each assignment, NAME_solution.py holds the answers and NAME_marking.py lists the tasks."""
