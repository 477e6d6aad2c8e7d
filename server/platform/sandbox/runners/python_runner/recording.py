"""The clock and the random source of a script that has tools."""

from __future__ import annotations

import collections
import datetime
import os
import time
import types
from typing import Any

MOST_READINGS = 100_000
MOST_RANDOM_BYTES = 512


class Recording:
    """Gives a script that starts again the times and random values that it got before, as recording.ts does."""

    def __init__(self) -> None:
        self._earlier: dict[str, collections.deque[list[Any]]] = {}
        self._fresh: list[list[Any]] = []
        self._room = 0
        self._installed = False

    def start(self, earlier: list[list[Any]]) -> None:
        import random  # Only a script that has tools is recorded.

        if not self._installed:
            self._installed = True
            self._record_clock()
            self._record_random(random)
        self._earlier = collections.defaultdict(collections.deque)
        for reading in earlier:
            self._earlier[reading[0]].append(reading)
        self._fresh = []
        self._room = MOST_READINGS - len(earlier)
        random.seed(os.urandom(32))

    def take(self) -> list[list[Any]]:
        fresh, self._fresh = self._fresh, []
        return fresh

    def _read(self, source: str, live: str) -> str:
        try:
            return str(self._earlier[source].popleft()[1])
        except IndexError:
            self._room -= 1
            if self._room >= 0:
                self._fresh.append([source, live, 1])
            return live

    def _record_random(self, random: types.ModuleType) -> None:
        native = os.urandom

        def urandom(size: int) -> bytes:
            live = native(size)
            return live if size > MOST_RANDOM_BYTES else bytes.fromhex(self._read(f"hex:{size}", live.hex()))

        vars(os)["urandom"] = vars(random)["_urandom"] = urandom

    def _record_clock(self) -> None:
        native = types.SimpleNamespace(**vars(time))
        vars(time).update(
            time_ns=lambda: int(self._read("clock_ns", str(native.time_ns()))),
            time=lambda: time.time_ns() / 1e9,
            gmtime=lambda at=None: native.gmtime(time.time() if at is None else at),
            localtime=lambda at=None: native.localtime(time.time() if at is None else at),
            ctime=lambda at=None: native.ctime(time.time() if at is None else at),
            strftime=lambda form, at=None: native.strftime(form, at or time.localtime()),
        )
        # The built-in class reads the clock in C, and cannot be changed.
        built_in = datetime.datetime

        class LikeBuiltIn(type):
            def __instancecheck__(cls, value: object) -> bool:
                return isinstance(value, built_in) if cls is datetime.datetime else super().__instancecheck__(value)

        members = {
            "__module__": "datetime",
            "now": classmethod(lambda cls, tz=None: cls.fromtimestamp(time.time(), tz)),
            "utcnow": classmethod(lambda cls: cls.now(datetime.timezone.utc).replace(tzinfo=None)),
        }
        vars(datetime)["datetime"] = LikeBuiltIn("datetime", (built_in,), members)
