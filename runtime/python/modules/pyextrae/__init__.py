"""Extrae's interface for Python, over tracecc. pyextrae.mpi, pyextrae.sequential and the rest are all this module."""

from __future__ import annotations

import sys as _sys
from collections.abc import Iterable as _Iterable

import tracecc as _tracecc


def event(type: int, value: int) -> None:
    _tracecc.event(type, value)


def nevent(array_of_types: _Iterable[int], array_of_values: _Iterable[int]) -> None:
    _tracecc.events(zip(array_of_types, array_of_values))


def eventandcounters(type: int, value: int) -> None:
    neventandcounters([type], [value])


def neventandcounters(array_of_types: _Iterable[int], array_of_values: _Iterable[int]) -> None:
    _tracecc.events(zip(array_of_types, array_of_values), counters=True)


def startTracing(*library: object, **options: object) -> None:
    """Recording starts with the process."""


shutdown = pyEx_profile_pause = _tracecc.pause
restart = pyEx_profile_restart = _tracecc.resume
startProfiling = startTracing

for _name in "sequential mpi openmp pthreads cuda multiprocessing profile common common.extrae".split():
    _sys.modules[f"{__name__}.{_name}"] = globals()[_name.rpartition(".")[2]] = _sys.modules[__name__]

if not _tracecc.is_traced():
    print("tracecc: pyextrae records nothing here; start the program with tracerun.", file=_sys.stderr)
