"""`compare`: a port in R, Octave or Python beside `core.py`, on the same data and seed.

    comparing      `compare` itself
    calls, probes  the calls that both sides make: on the user's data, and on small problems
    answers        what each side returns, and whether the two differ
    languages      finds R and Octave
    scripts        reads the user's file, and quotes its lines
    program        calls the script's functions, through `process`, `exchange` and `drivers/`
    runner         makes one call on both sides
    examination    decides which functions agree, with `distributions` and `repeats` for random ones
    explaining/    says where a function goes wrong, and names the mistake
    report         the table, the text and the picture
    recording      R's answers, kept for computers without R

Words used throughout:

    the post       the blog post "Restricted Boltzmann Machines in R", whose seven functions
                   `core.py` translates
    the course     Hinton's Coursera assignment in Octave, which the post itself translates
    theirs, ours   the script's side, and `core.py`
    to lend        to put one of our functions in place of the script's, so that its callers can be
                   checked number for number
"""
