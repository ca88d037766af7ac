"""A thin wrapper over libschottky, which builds and reads keys with no server."""

import ctypes
import json
import math
import weakref
from collections.abc import Mapping, Sequence
from ctypes import POINTER, c_char_p, c_size_t, c_void_p
from decimal import Decimal

type Value = bool | int | float | Decimal | str | Sequence[Value] | Mapping[str, Value] | None
type Fields = Sequence[Value] | Mapping[str, Value]


class _Buffer(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("size", c_size_t))


_Result = POINTER(_Buffer)
_lib = ctypes.CDLL("libschottky.so.1")
_lib.schottky_open.argtypes = (c_char_p, c_size_t, POINTER(c_void_p))
_lib.schottky_close.argtypes = (c_void_p,)
_lib.schottky_encode.argtypes = (c_void_p, c_char_p, _Result)
_lib.schottky_decode.argtypes = (c_void_p, c_char_p, c_size_t, _Result)
_lib.schottky_bounds.argtypes = (c_void_p, c_char_p, c_char_p, c_char_p, c_char_p, _Result, _Result)
_lib.schottky_free.argtypes = (_Result,)
_lib.schottky_error.restype = c_char_p


class SchottkyError(Exception):
    """A call of the library failed."""


def _check(status: int) -> None:
    if status != 0:
        raise SchottkyError(_lib.schottky_error().decode(errors="replace"))


def _take(buffer: _Buffer) -> bytes:
    data = ctypes.string_at(buffer.data, buffer.size)
    _lib.schottky_free(buffer)
    return data


def to_json(value: Value) -> bytes:
    """Like json.dumps, but it also takes a Decimal, and keeps all its digits."""
    if type(value) is int or (isinstance(value, float) and not math.isfinite(value)):
        value = Decimal(value)
    if isinstance(value, Decimal):
        return str(value).encode() if value.is_finite() else to_json(str(value))
    if isinstance(value, Mapping):
        return b"{%b}" % b", ".join(to_json(k) + b": " + to_json(v) for k, v in value.items())
    if isinstance(value, list | tuple):
        return b"[%b]" % b", ".join(map(to_json, value))
    return json.dumps(value).encode()


class Codec:
    """The keys of one descriptor, or of the export that a manifest describes."""

    def __init__(self, descriptor: bytes) -> None:
        self._codec = c_void_p()
        _check(_lib.schottky_open(descriptor, len(descriptor), self._codec))
        weakref.finalize(self, _lib.schottky_close, self._codec)

    def encode(self, fields: Fields) -> bytes:
        """The key of these fields, or the prefix of the keys that begin with them."""
        key = _Buffer()
        _check(_lib.schottky_encode(self._codec, to_json(fields), key))
        return _take(key)

    def decode(self, key: bytes) -> dict[str, Value]:
        """The key's fields, by name."""
        text = _Buffer()
        _check(_lib.schottky_decode(self._codec, key, len(key), text))
        # By way of Decimal, since int() refuses text of more than 4,300 digits.
        fields = json.loads(_take(text), parse_float=Decimal, parse_int=lambda n: int(Decimal(n)))
        return dict(fields)

    def bounds(
        self, prefix: Fields, low: Value, high: Value, brackets: str = "[)"
    ) -> tuple[bytes, bytes]:
        """The start and stop of the keys whose field after `prefix` is from `low` to `high`."""
        start, stop = _Buffer(), _Buffer()
        ends = to_json(low), to_json(high), brackets.encode()
        _check(_lib.schottky_bounds(self._codec, to_json(prefix), *ends, start, stop))
        return _take(start), _take(stop)
