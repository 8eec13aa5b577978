#!/usr/bin/env bash
# Gradescope runs this once, when it builds the image. Choose the base image Ubuntu 22.04 or later.
set -euo pipefail
cd "$(dirname "$0")"
export DEBIAN_FRONTEND=noninteractive

python=python3
if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    # Gradescope needs its own Python left alone, so a newer one goes beside it. Ubuntu 22.04's
    # python3.11 is only a release candidate, so this takes a finished one from the deadsnakes PPA.
    python=python3.12
    apt-get update
    apt-get install -y software-properties-common gnupg
    add-apt-repository -y ppa:deadsnakes/ppa
    apt-get install -y python3.12 python3.12-venv
elif ! python3 -c 'import ensurepip'; then
    apt-get update
    apt-get install -y python3-venv
fi
"$python" -m venv venv
venv/bin/python -m pip install --no-cache-dir -r requirements.txt
venv/bin/python -c 'from rbm_course.grading.gradescope import compile_loops; compile_loops()'
