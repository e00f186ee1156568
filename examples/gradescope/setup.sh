#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image. It installs the wheel of
# Unbeatable that lies beside it, and adds a user with no rights, who runs the students' code.
set -euo pipefail

apt-get update
if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    apt-get install -y python3.11-venv
    python=python3.11
else
    apt-get install -y python3-venv
    python=python3
fi
"$python" -m venv /opt/unbeatable
/opt/unbeatable/bin/pip install /autograder/source/unbeatable-*.whl
useradd --create-home marker
