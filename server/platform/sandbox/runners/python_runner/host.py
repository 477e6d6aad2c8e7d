"""The messages to and from the server, which are described in protocol.ts."""

from __future__ import annotations

import collections
import functools
import io
import itertools
import json
import os
import queue
import threading

from .packed import MARKED, Message, Packer, read_fraction, with_files
from .pieces import TableReader
from .recording import Recording

FROM_HOST = 3
TO_HOST = 4


class ToolError(Exception):
    """A tool refused a call or failed."""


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
