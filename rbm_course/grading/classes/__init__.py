"""Mark a whole class, from a site's download to the files that are uploaded to it again.

marking                  `grade`, which calls the rest: start reading here
submissions, site_names  find each student's files
entries, gradebook       one student's marks, and the class's marks.csv
typed_cells, journal     what a rerun keeps: the lecturer's cells, and finished marks
summary, copying         summary.txt, with the students whose work is alike
answers, answers_page    the written answers, in answers.html
exports, canvas, moodle  gradebook.csv and feedback.zip
spreadsheets             CSV files as spreadsheets save them
"""
