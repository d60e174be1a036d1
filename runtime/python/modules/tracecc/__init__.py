"""Regions, events and pauses of a program's own. Without tracerun they do nothing.

    with tracecc.region("solve"):
        tracecc.event(1000, iteration)

    @tracecc.region
    def step(): ...
"""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast, overload

__all__ = ["event", "events", "is_traced", "label_type", "label_value", "pause", "region", "resume"]

_Function = TypeVar("_Function", bound=Callable[..., Any])
_GENERATOR, _COROUTINE = 0x20, 0x80  # flags of a code object


class _Untraced:
    def __getattr__(self, name: str) -> Callable[..., int]:
        setattr(self, name, lambda *arguments: 0)
        return cast("Callable[..., int]", getattr(self, name))


try:
    import _tracecc  # type: ignore
except ImportError:
    _tracecc = _Untraced()


def _encode(text: str) -> bytes:
    return str(text).replace("\0", " ").encode(errors="backslashreplace")


class _Region:
    __slots__ = "_place", "_number"

    def __init__(self, name: str, file: str, line: int) -> None:
        self._place = _encode(name), _encode(file), line
        self._number = 0

    def __enter__(self) -> None:
        self._number = _tracecc.begin(*self._place) or self._number

    def __exit__(self, *exception: object) -> None:
        _tracecc.end(self._number)

    def __call__(self, function: _Function) -> _Function:
        return _wrap(function, lambda: self)


class _Steps:
    """Runs a generator or a coroutine, within a region only while it is not suspended."""

    def __init__(self, steps: Any, within: Any) -> None:
        self._steps, self._within = steps, within

    def __iter__(self) -> Any:
        return self

    __await__ = __iter__

    def __next__(self) -> Any:
        return self.send(None)

    def send(self, value: object) -> Any:
        with self._within():
            return self._steps.send(value)

    def throw(self, *exception: object) -> Any:
        with self._within():
            return self._steps.throw(*exception)

    def close(self) -> None:
        self._steps.close()


class _Nothing:
    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        pass


def _wrap(function: _Function, within: Callable[[], Any]) -> _Function:
    def call(*arguments: Any, **keywords: Any) -> Any:
        with within():
            return function(*arguments, **keywords)

    def generate(*arguments: Any, **keywords: Any) -> Any:
        return (yield from _Steps(function(*arguments, **keywords), within))

    async def run(*arguments: Any, **keywords: Any) -> Any:
        return await _Steps(function(*arguments, **keywords), within)

    flags = getattr(getattr(function, "__code__", None), "co_flags", 0)
    wrapper: Any = generate if flags & _GENERATOR else run if flags & _COROUTINE else call
    return cast(_Function, functools.wraps(function)(wrapper))


@overload
def region(name: str) -> _Region: ...
@overload
def region(name: _Function) -> _Function: ...


def region(name: Any) -> Any:
    """A region with this name, for `with` or as a decorator. Given a function, it decorates it under its own name."""
    caller = sys._getframe(1)
    place = caller.f_code.co_filename, caller.f_lineno
    if not callable(name):
        return _Region(name, *place)
    own = _Region(getattr(name, "__qualname__", type(name).__qualname__), *place)
    is_python, nothing = hasattr(name, "__code__"), _Nothing()
    # With +python the function is shown already.
    return _wrap(name, lambda: nothing if is_python and _tracecc.records_functions() else own)


def event(type: int, value: int) -> None:
    """Types run from 1 to 2**31 - 1, and values have 64 bits."""
    _tracecc.events(False, type, value)


def events(pairs: Iterable[tuple[int, int]], counters: bool = False) -> None:
    """Several types and their values at one time, with a reading of the counters if asked."""
    _tracecc.events(bool(counters), *[number for type, value in pairs for number in (type, value)])


def label_type(type: int, label: str) -> None:
    _tracecc.label_type(type, _encode(label))


def label_value(type: int, value: int, label: str) -> None:
    _tracecc.label_value(type, value.__index__(), _encode(label))


def pause() -> None:
    """Stops recording on all threads of the process, until resume."""
    _tracecc.set_paused(True)


def resume() -> None:
    _tracecc.set_paused(False)


def is_traced() -> bool:
    """Whether the program runs under tracerun."""
    return not isinstance(_tracecc, _Untraced)
