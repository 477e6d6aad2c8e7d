"""Values on the wire, as in packed.ts."""

from __future__ import annotations

import base64
import datetime
import decimal
import json
import math
import os
import re
from collections.abc import Mapping
from typing import Any, NoReturn

MAX_DEPTH = 200
# The json module cannot write a Decimal, so one is written as a string that begins with this, and then unquoted.
MARK = f"exact{os.urandom(16).hex()}:"
MARKED = re.compile(f'"{MARK}([^"]+)"')
DOUBLE_DIGITS = 15

Message = dict[str, Any]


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
