"""The commands `hullcast` and `hullcast-server` that pip puts on the PATH.

In the wheel this is the package hullcast_programs, which holds both programs. It is apart
from hullcast, so that a command does not wait for NumPy and gRPC to be imported.
"""

import os
import signal
import sys
from typing import NoReturn


def _become(name: str) -> NoReturn:
    # Python ignores these, and a program inherits what is ignored.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(f"{__file__.rpartition('/')[0]}/bin/{name}", [name, *sys.argv[1:]])


def client() -> NoReturn:
    _become("hullcast")


def server() -> NoReturn:
    _become("hullcast-server")
