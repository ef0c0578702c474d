"""autotune.h, as ctypes sees it."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Mapping
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from typing import Any

from autotune_native import find, offer_pip_libraries

from ._fork import guarded

WARNING = "warning: "
BAD_INPUT = 2  # an autotune_status
OUT_OF_MEMORY = 1  # an autotune_cause

Settings = Mapping[str, object]
Row = dict[str, int | float | str | None]


class Error(RuntimeError):
    """A request failed. The message names the cause and the remedy."""


class InputError(Error, ValueError):
    """A request's arguments or settings are wrong."""


class OutOfMemory(Error):
    """The host or the device lacks room."""


class Failure(ctypes.Structure):
    _fields_ = [("status", c_int), ("message", ctypes.c_char * 1023), ("cause", ctypes.c_ubyte)]


class Setting(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("value", c_char_p)]


class Cell(ctypes.Structure):
    _fields_ = [("kind", c_int), ("integer", c_int64), ("real", c_double), ("text", c_char_p)]


Notice = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)


class Observer(ctypes.Structure):
    _fields_ = [("notice", Notice), ("progress", c_void_p), ("context", c_void_p)]


class HostArray(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("rows", c_int64), ("columns", c_int64), ("pitch", c_int64)]


class Strides(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("bytes", POINTER(c_int64))]


class Batch(ctypes.Structure):
    _fields_ = [("rank", c_size_t), ("extents", POINTER(c_int64)), ("strides", POINTER(Strides))]


class Contents(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("before", c_void_p), ("after", c_void_p), ("bytes", c_size_t)]


offer_pip_libraries()
try:
    _library = ctypes.CDLL(find("lib", "libautotune.so.0"))
except OSError as error:
    raise ImportError(f"{error}; install that library, or in a checkout run `make`") from None


def _declare(name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
    return ctypes.CFUNCTYPE(result, *parameters)(("autotune_" + name, _library))


def _checked(name: str, *parameters: Any) -> Callable[..., None]:
    """A function whose last parameter is an error, as one that raises it."""
    function = _declare(name, c_int, *parameters, POINTER(Failure))

    def call(*arguments: Any) -> None:
        # ctypes lets extra arguments through, and one would take the error's place.
        assert len(arguments) == len(parameters), name
        failure = Failure()
        if status := function(*arguments, failure):
            message = failure.message.decode(errors="replace")
            if status == BAD_INPUT:
                raise InputError(message)
            raise (OutOfMemory if failure.cause == OUT_OF_MEMORY else Error)(message)

    return call


_REQUEST = (c_void_p, POINTER(Setting))
_CALL = (c_void_p, c_char_p)  # a kernel, and the arguments that `Kernel.pack` made

open_session = guarded(_checked("open", POINTER(Setting), POINTER(Observer), POINTER(c_void_p)))
close_session = guarded(_declare("close", None, c_void_p), gives_way=False)
interrupt = _declare("interrupt", None, c_void_p)
tune = guarded(_checked("tune", *_REQUEST, POINTER(c_void_p)))
_RUN = (*_REQUEST, *[POINTER(HostArray)] * 4, c_char_p)
run_arrays = guarded(_checked("run_arrays_with", *_RUN))
run_batch = guarded(_checked("run_batch", *_RUN, POINTER(Batch)))
tune_arrays = guarded(
    _checked("tune_arrays", *_REQUEST, *[POINTER(HostArray)] * 2, POINTER(c_void_p))
)
tune_contents = guarded(_checked("tune_contents", *_REQUEST, POINTER(Contents), POINTER(c_void_p)))
devices = guarded(_checked("devices", c_void_p, POINTER(c_void_p)))
problem_signature = guarded(_checked("signature", *_REQUEST, POINTER(c_void_p)))
open_kernel = guarded(_checked("kernel_open", *_REQUEST, POINTER(c_void_p)))
workspace = _checked("workspace_by_name", *_CALL, POINTER(c_size_t))
launch = _checked("launch_by_name", *_CALL, c_void_p, c_void_p)
launch_batch = _checked("launch_batch", *_CALL, POINTER(Batch), c_void_p, c_void_p)
prepared_size = _checked("prepared_size_by_name", *_CALL, POINTER(c_size_t))
prepare = _checked("prepare_by_name", *_CALL, c_void_p, c_void_p)
version = _declare("version", c_char_p)
prepared_layout = _declare("prepared_layout", c_char_p, c_void_p)

_signature = _checked("kernel_signature", c_void_p, POINTER(c_void_p))
_dtypes = _checked("dtypes", POINTER(c_void_p))
_row_count = _declare("table_rows", c_size_t, c_void_p)
_column_count = _declare("table_columns", c_size_t, c_void_p)
_heading = _declare("table_heading", c_char_p, c_void_p, c_size_t)
_cell = _declare("table_cell", Cell, c_void_p, c_size_t, c_size_t)
_free_table = _declare("table_free", None, c_void_p)


def request(settings: Settings) -> ctypes.Array[Setting]:
    """Settings as the library takes them. None and False are left out, and True sets a flag."""
    given = [
        Setting(name.encode(), str(1 if value is True else value).encode(errors="surrogateescape"))
        for name, value in settings.items()
        if value is not None and value is not False
    ]
    return (Setting * (len(given) + 1))(*given)


def _value(cell: Cell) -> Any:
    return (None, cell.integer, cell.real, (cell.text or b"").decode(errors="replace"))[cell.kind]


def take_rows(table: c_void_p) -> list[Row]:
    """Reads a table, and frees it."""
    headings = [_heading(table, column).decode() for column in range(_column_count(table))]
    rows = [
        {heading: _value(_cell(table, row, column)) for column, heading in enumerate(headings)}
        for row in range(_row_count(table))
    ]
    _free_table(table)
    return rows


def dtypes() -> list[Row]:
    """The library's table of element types."""
    table = c_void_p()
    _dtypes(table)
    return take_rows(table)


def signature(kernel: c_void_p) -> list[Row]:
    """A kernel's parameters, a row each."""
    table = c_void_p()
    _signature(kernel, table)
    return take_rows(table)
