#!/usr/bin/env bash
# Gradescope runs this for each submission, as /autograder/run_autograder.
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
[ -d "$root/source" ] || root=$(dirname "$root")

cd "$root/source"
# Students' code runs as the user nobody, who may read the package and nothing secret.
umask 022
mkdir -p "$root/results"
chmod a+rx "$root" .
chmod -R a+rX rbm_course
chmod -R go-rwx secret "$root/results"
PATH="$root/source/venv/bin:$PATH" exec python3 -c \
    'from rbm_course.grading.gradescope import run_autograder; run_autograder()' "$root"
