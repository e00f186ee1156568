"""This is the host of a bot in Python, as `protocol.py` defines one. Its argument is the file."""

import faulthandler
import json
import os
import signal
import sys
from pathlib import Path

from unbeatable.audits.hosts.python.guards import Alarm
from unbeatable.audits.hosts.python.locks import allow_private_locks
from unbeatable.audits.hosts.python.randomness import randomness_taken_over
from unbeatable.system.files import private_pipes


def main(file: str) -> None:
    requests, answers = private_pipes(keep_prints=False)
    stack_signal, dump = getattr(signal, "SIGUSR1", None), os.dup(2)
    faulthandler.enable(dump, all_threads=False)
    allow_private_locks()
    with randomness_taken_over():
        line = requests.readline()
        if "play" in json.loads(line or "{}"):  # Each kind of host imports only what it needs.
            from unbeatable.audits.hosts.python.game import GameHost

            if stack_signal:
                signal.signal(stack_signal, signal.SIG_IGN)  # Only the process that plays answers.
            may_fork = hasattr(os, "fork")
            GameHost(Path(file), requests, answers, may_fork, stack_signal).serve(line)
        from unbeatable.audits.hosts.python.module import ModuleHost

        if stack_signal:
            faulthandler.register(stack_signal, dump, all_threads=True)
        host = ModuleHost(Path(file), Alarm())
        while line:
            answers.write(host.answer(line) + b"\n")
            answers.flush()
            line = requests.readline()


if __name__ == "__main__":
    main(*sys.argv[1:])
