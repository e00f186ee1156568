"""Answers the requests of `FileBot`: pickles come in, and lines of JSON go out."""

import faulthandler
import json
import os
import pickle
import signal
import sys
from contextlib import suppress
from dataclasses import asdict, is_dataclass
from typing import Any

from unbeatable.audits.bots.chance import random_taken_over
from unbeatable.audits.host.alarm import Alarm
from unbeatable.audits.host.session import Session
from unbeatable.core.pipes import private_pipes


def _plain(value: Any) -> object:
    assert is_dataclass(value)
    assert not isinstance(value, type)
    return asdict(value)


def main() -> None:
    requests, answers = private_pipes(keep_prints=False)
    dump = os.dup(2)
    faulthandler.enable(dump, all_threads=False)
    if hasattr(signal, "SIGUSR1"):
        faulthandler.register(signal.SIGUSR1, dump, all_threads=True)
    sys.dont_write_bytecode = True
    session, encode = Session(Alarm(int(sys.argv[1]))), json.JSONEncoder(default=_plain).encode
    with random_taken_over(), suppress(EOFError):
        while True:
            method, *arguments = pickle.load(requests)
            answers.write(encode(getattr(session, method)(*arguments)).encode() + b"\n")
            answers.flush()


if __name__ == "__main__":
    main()
