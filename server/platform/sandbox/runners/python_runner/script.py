"""Runs one run's scripts, one at a time."""

from __future__ import annotations

import re
import sys
import threading
import traceback
import types
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

from .host import Host, Printer
from .packed import Message, Packer, unpack
from .pieces import take_pieces

SCRIPT_NAME = "author-script.py"
NO_ENTRY = "It has no function to run. Begin it with: def main(ctx):"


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
    run: object = None
    callbacks: object = None
    vars: object = None
    round: int | None = None
    previous: object = None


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
        if isinstance(context.vars, dict):
            context.vars = Declared(context.vars, [], "The workspace has no variable")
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
