#!/usr/bin/env bash
# Runs the command-line tests on Windows' Python, under Wine. It needs wine and micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
home=$PWD/build/wine

if [ ! -e "$home/ready" ]; then
    micromamba create -qy -p "$home" --platform win-64 -c conda-forge python=3.11
    # pip judges a requirement's markers by this system, so colorama has to be named.
    .venv/bin/python -m pip install --quiet --target "$home/Lib/site-packages" \
        --platform win_amd64 --python-version 3.11 --only-binary=:all: \
        '.[chess]' colorama hypothesis pytest
    touch "$home/ready"
fi

# NumPy needs Microsoft's own C library, which comes with that Python.
export WINEPREFIX=$home/prefix WINEDEBUG=-all WINEDLLOVERRIDES='ucrtbase=n,b' PYTHONPATH=src
# A pool of processes hangs on Wine's pipes, so the tests of a match on two cores are left out.
wine "$home/python.exe" -m pytest -p no:cacheprovider -k "not cores" tests/cli "$@" </dev/null 2>&1 | cat
