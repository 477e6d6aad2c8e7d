"""Runs Python scripts for the host.

This process never runs a script. It forks a child for each run, and ends if that leaves anything behind.
"""

from __future__ import annotations

import gc
import json
import os
import select
import signal
import sys
from collections.abc import Callable

from python_runner.host import FROM_HOST, TO_HOST
from python_runner.script import SCRIPT_NAME, run_scripts

RESETS = 5
PR_SET_DUMPABLE = 4
INHERITED = [
    path
    for path in ("/proc/self/limits", "/proc/sysvipc/shm", "/proc/sysvipc/sem", "/proc/sysvipc/msg")
    if os.path.exists(path)
]


def find_prctl() -> Callable[..., int] | None:
    try:
        import ctypes  # Some builds lack it.

        return ctypes.CDLL(None).prctl
    except (ImportError, AttributeError):
        return None


def read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()


def jail_state() -> object:
    """What a child could leave behind it. Any write to /tmp changes that folder's times, even if it was undone."""
    tmp, space = os.stat("/tmp"), os.statvfs("/tmp")
    return (
        (tmp.st_mode, tmp.st_ctime_ns, space.f_ffree, space.f_bfree),
        [name for name in os.listdir("/proc") if name.isdigit()],
        [read(path) for path in INHERITED],
        (os.getpriority(os.PRIO_PROCESS, 0), os.sched_getaffinity(0), os.sched_getscheduler(0)),
        [os.get_blocking(descriptor) for descriptor in range(RESETS)],
    )


def end_like_child(*_: object) -> None:
    child, status = os.waitpid(-1, os.WNOHANG)
    if not child:
        return
    if os.WIFSIGNALED(status):
        os.kill(os.getpid(), os.WTERMSIG(status))
    os._exit(os.WEXITSTATUS(status))


def serve() -> None:
    os.environ.pop("PYTHONHASHSEED", None)
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)
    # Outside a jail there is no telling what a script has left. A child may not trace a parent that is not dumpable.
    prctl = find_prctl() if "jailed" in sys.argv else None
    clean = jail_state() if prctl and prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0 else None
    del sys.argv[1:]
    # The compiler sets itself up on first use, and the collector would copy every page that it visits.
    compile("", SCRIPT_NAME, "exec")
    gc.freeze()
    token = ""
    while True:
        os.write(TO_HOST, json.dumps({"type": "ready", "token": token}).encode() + b"\n")
        signal.signal(signal.SIGCHLD, end_like_child)
        child = os.fork()
        if not child:
            os.close(RESETS)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            if prctl:
                prctl(PR_SET_DUMPABLE, 1, 0, 0, 0)
            run_scripts()
        token = os.read(RESETS, 100).decode().strip()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        has_unread, _, _ = select.select([FROM_HOST], [], [], 0)
        if not token or not clean or has_unread or jail_state() != clean:
            return


if __name__ == "__main__":
    serve()
