"""Runs Python scripts for the host. The messages are described in ../protocol.ts.

The first process never runs a script. It forks a child for each run, which takes that run's scripts one at a time.
"""

from __future__ import annotations

import base64
import collections
import datetime
import decimal
import functools
import gc
import io
import itertools
import json
import math
import os
import queue
import re
import select
import signal
import sys
import threading
import time
import traceback
import types
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NoReturn

FROM_HOST = 3
TO_HOST = 4
RESETS = 5
PR_SET_DUMPABLE = 4
INHERITED = [
    path
    for path in ("/proc/self/limits", "/proc/sysvipc/shm", "/proc/sysvipc/sem", "/proc/sysvipc/msg")
    if os.path.exists(path)
]
SCRIPT_NAME = "author-script.py"
MAX_DEPTH = 200
ITEMS_A_PIECE = 2000
# The json module cannot write a Decimal, so one is written as a string that begins with this, and then unquoted.
MARK = f"exact{os.urandom(16).hex()}:"
MARKED = re.compile(f'"{MARK}([^"]+)"')
DOUBLE_DIGITS = 15
STORED_CELL = re.compile(r'(?:((?:"[^"]*")+)|([^,\r]*))(,|\r\n)')
WRITTEN_WHOLE = 1e21
MOST_READINGS = 100_000
MOST_RANDOM_BYTES = 512
NO_ENTRY = "It has no function to run. Begin it with: def main(ctx):"

Message = dict[str, Any]


class ToolError(Exception):
    """A tool refused a call or failed."""


class Packer:
    """Makes a value ready for the wire, and names the place where JSON would lose or change something."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._path: list[str | int] = []
        self._ancestors: list[int] = []
        self._bytes: list[Message] = []

    def pack(self, value: object) -> Message:
        return {"json": self._value(value), "bytes": self._bytes}

    def _value(self, value: object) -> object:
        if value is None or isinstance(value, (str, int)):
            return value
        if isinstance(value, decimal.Decimal) and value.is_finite():
            return f"{MARK}{value}"
        if isinstance(value, (float, decimal.Decimal)):
            return float(value) if math.isfinite(value) else self._refuse(json.dumps(float(value)))
        if isinstance(value, (datetime.date, datetime.time)):
            return value.isoformat()
        if isinstance(value, (bytes, bytearray, memoryview)):
            self._bytes.append({"path": list(self._path), "base64": base64.b64encode(value).decode()})
            return None
        if id(value) in self._ancestors:
            self._refuse("a circular reference")
        if len(self._ancestors) >= MAX_DEPTH:
            self._refuse(f"nested more than {MAX_DEPTH} levels deep")
        self._ancestors.append(id(value))
        packed = self._container(value)
        self._ancestors.pop()
        return packed

    def _container(self, value: object) -> object:
        if isinstance(value, (list, tuple)):
            return [self._child(index, element) for index, element in enumerate(value)]
        if isinstance(value, Mapping):
            return {str(key): self._child(str(key), child) for key, child in value.items()}
        self._refuse(f"of type {type(value).__name__}")

    def _child(self, key: str | int, value: object) -> object:
        self._path.append(key)
        packed = self._value(value)
        self._path.pop()
        return packed

    def _refuse(self, what: str) -> NoReturn:
        place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self._path[:12])
        raise TypeError(f"{self._root}{place} is {what}, which cannot be stored as JSON.")


def read_fraction(literal: str) -> float | decimal.Decimal:
    """A float, unless that would change the number."""
    rounded = float(literal)
    if (len(literal) <= DOUBLE_DIGITS and "e" not in literal.lower()) or repr(rounded) == literal:
        return rounded
    exact = decimal.Decimal(literal)
    return rounded if exact == decimal.Decimal(repr(rounded)) else exact


def with_files(packed: Message) -> object:
    """A script holds a file as { name, mime, bytes }, and a tool takes it as { name, mime, base64 }."""
    for entry in packed["bytes"]:
        file = packed["json"]
        for key in entry["path"][:-1]:
            file = file[key]
        if entry["path"][-1:] != ["bytes"] or not isinstance(file.get("name"), str):
            raise TypeError("A tool's arguments can hold bytes only in a file: { name, mime, bytes }.")
        del file["bytes"]
        file.update(mime=file.get("mime") or "application/octet-stream", base64=entry["base64"])
    return packed["json"]


def unpack(packed: Message) -> Message:
    whole: Message = packed["json"]
    for entry in packed["bytes"]:
        parent = whole
        for key in entry["path"][:-1]:
            parent = parent[key]
        parent[entry["path"][-1]] = base64.b64decode(entry["base64"])
    return whole


def take_pieces(whole: object) -> Iterator[Message]:
    """Takes the long lists out of a result, as pieces.ts does."""
    if not isinstance(whole, dict):
        return
    for key, value in whole.items():
        if not isinstance(value, list) or len(value) <= ITEMS_A_PIECE:
            continue
        for at in range(0, len(value), ITEMS_A_PIECE):
            yield piece_of(key, value[at : at + ITEMS_A_PIECE])
        value.clear()


def piece_of(key: str, items: list[Any]) -> Message:
    columns = list(items[0]) if isinstance(items[0], dict) else []
    if all(isinstance(item, dict) and list(item) == columns for item in items):
        return {"key": key, "columns": columns, "rows": [list(item.values()) for item in items]}
    return {"key": key, "items": items}


def stored_rows(text: str) -> Iterator[list[str]]:
    """Every row ends in CRLF, and a cell that holds a quote, a comma or a line break is quoted."""
    cells: list[str] = []
    for quoted, plain, ending in STORED_CELL.findall(text):
        cells.append(quoted[1:-1].replace('""', '"') if quoted else plain)
        if ending != ",":
            yield cells
            cells = []


def cell_value(cell: str, kind: str) -> object:
    if not cell:
        return None
    if kind != "number":
        return cell == "true" if kind == "boolean" else cell
    value = float(cell)
    # As JavaScript would write it in JSON.
    return int(decimal.Decimal(repr(value))) if value.is_integer() and abs(value) < WRITTEN_WHOLE else value


class TableReader:
    """Makes a script's rows from stored text, as in pieces.ts."""

    def __init__(self) -> None:
        self.rows: list[Message] = []
        self._columns: list[str] = []

    def add(self, part: Message) -> None:
        rows = stored_rows(part["csv"])
        self._columns = self._columns or next(rows, [])
        kinds = {column["name"]: column.get("type", "string") for column in part["declared"]}
        typed = [(name, kinds[name]) for name in self._columns if kinds.get(name, "string") != "string"]
        for cells in rows:
            row: Message = dict(zip(self._columns, cells))
            for name, kind in typed:
                row[name] = cell_value(row[name], kind)
            self.rows.append(row)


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


class Host:
    """The channel to the server. A script's threads may use it side by side."""

    def __init__(self) -> None:
        self.runs: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self.print_budget = 0
        self.recording = Recording()
        self._answers: dict[int, queue.SimpleQueue[Message]] = {}
        self._call_ids = itertools.count(1)
        self._output = os.fdopen(TO_HOST, "wb")
        self._sending = threading.Lock()
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, message: Message) -> None:
        line = MARKED.sub(r"\1", json.dumps(message, separators=(",", ":"))).encode() + b"\n"
        with self._sending:
            self._output.write(line)
            self._output.flush()

    def print(self, text: str) -> None:
        if self.print_budget > 0:
            self.send({"type": "print", "text": text[: self.print_budget]})
            self.print_budget -= len(text)

    def call(self, tool: str, arguments: object = None) -> object:
        given = with_files(Packer("arguments").pack({} if arguments is None else arguments))
        call_id = next(self._call_ids)
        mailbox = self._answers[call_id] = queue.SimpleQueue()
        call = {"type": "call", "id": call_id, "tool": str(tool), "arguments": given}
        self.send({**call, "readings": self.recording.take()})
        answer = mailbox.get()
        if "error" in answer:
            raise ToolError(answer["error"])
        return answer["value"]

    def _listen(self) -> None:
        code = ""
        tables: dict[str, TableReader] = collections.defaultdict(TableReader)
        try:
            for message in map(functools.partial(json.loads, parse_float=read_fraction), os.fdopen(FROM_HOST, "rb")):
                if message["type"] == "script":
                    code = message["code"]
                elif message["type"] == "table":
                    tables[message["key"]].add(message)
                elif message["type"] == "run":
                    message["context"]["json"]["artifacts"].update({key: tables[key].rows for key in tables})
                    tables.clear()
                    self.runs.put({**message, "code": code})
                else:
                    self._answers.pop(message["id"]).put(message["answer"])
        except MemoryError:
            self.send({"type": "out_of_memory"})
        finally:
            os._exit(0)


class Printer(io.TextIOBase):
    """Prints share the channel with the result, so none of them can arrive after it."""

    def __init__(self, host: Host) -> None:
        self._host = host

    def write(self, text: str) -> int:
        self._host.print(text)
        return len(text)


class Declared(dict[str, Any]):
    """Fields or ports. `get` gives nothing for one that was left blank, and refuses one that does not exist."""

    def __init__(self, values: Message, declared: list[str], refusal: str) -> None:
        super().__init__(values)
        self._declared = declared
        self._refusal = refusal

    def get(self, key: str, default: Any = None) -> Any:
        if key not in self and key not in self._declared and re.fullmatch(r"[a-z][a-z0-9_]*", str(key)):
            message = f'{self._refusal} "{key}".'
            raise LookupError(message)
        return super().get(key, default)


@dataclass
class Context:
    call: Callable[..., object]
    input: Message
    artifacts: Message
    item: object = None


def run(host: Host, request: Message) -> Message:
    host.print_budget = request["printLimit"]
    if "readings" in request:
        host.recording.start(request["readings"])
    # dataclasses and pickle look a class's module up by name.
    module = sys.modules["script"] = types.ModuleType("script")
    exec(compile(request["code"], SCRIPT_NAME, "exec", dont_inherit=True), module.__dict__)  # noqa: S102
    entry = getattr(module, "main", None)
    if not callable(entry):
        return {"type": "failed", "message": NO_ENTRY, "line": None}
    threads = threading.active_count()
    context = Context(call=host.call, **unpack(request["context"]))
    if declared := request.get("declared"):
        context.input = Declared(context.input, declared["input"], "The form has no field")
        context.artifacts = Declared(context.artifacts, declared["artifacts"], "The stage has no port")
    value = entry(context)
    if isinstance(value, types.CoroutineType):
        import asyncio  # Slow to import, and seldom needed.

        value = asyncio.run(value)
    result = Packer("result").pack(value)
    for piece in take_pieces(result["json"]):
        host.send({"type": "piece", "piece": piece})
    return {"type": "returned", "result": result, "reusable": threading.active_count() == threads}


def describe_failure(error: BaseException) -> Message:
    name = type(error).__name__
    if isinstance(error, SyntaxError) and error.filename == SCRIPT_NAME:
        return {"type": "failed", "message": f"{name}: {error.msg}", "line": error.lineno}
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == SCRIPT_NAME]
    message = f"{name}: {error}"
    if isinstance(error, SystemExit):
        message = f"It exited with code {error.code or 0} before returning a result."
    return {"type": "failed", "message": message, "line": lines[-1] if lines else None}


def run_scripts() -> NoReturn:
    host = Host()
    while True:
        sys.stdout = sys.stderr = Printer(host)
        try:
            host.send(run(host, host.runs.get()))
        except MemoryError as error:
            traceback.clear_frames(error.__traceback__)
            host.send({"type": "out_of_memory"})
        except BaseException as error:  # noqa: BLE001
            host.send(describe_failure(error))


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
