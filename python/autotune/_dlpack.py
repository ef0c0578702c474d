"""Arrays of any other framework, and JAX's outside its programs, through DLPack."""

from __future__ import annotations

import ctypes
import sys
from collections.abc import Iterable
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from typing import Any

import numpy

from ._driver import Context, DeviceArray, Driver, Lease
from ._places import Place
from ._types import BYTES, common_type

CPU, CUDA, CUDA_MANAGED = 1, 2, 13  # DLDeviceType
ON_A_GPU = (CUDA, CUDA_MANAGED)
LEGACY_STREAM = 1  # how `__dlpack__` names CUDA's legacy default stream
ALIGNMENT = 256  # that DLPack promises, and JAX relies on
TYPE_CODES = {"int": 0, "uint": 1, "float": 2, "bfloat": 4, "complex": 5, "bool": 6}
TYPE_KINDS = {code: kind for kind, code in TYPE_CODES.items()}

_NUMPY = Place()


class Tensor(ctypes.Structure):
    """DLTensor, with which a capsule's DLManagedTensor starts."""

    _fields_ = [
        ("data", c_void_p),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    ]

    def address(self) -> int:
        return int((self.data or 0) + self.byte_offset)


_capsule_pointer = ctypes.PYFUNCTYPE(POINTER(Tensor), ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def tensor_in(capsule: object) -> Tensor:
    tensor: Tensor = _capsule_pointer(capsule, b"dltensor").contents
    return tensor


def namespace_of(array: Any) -> Any:
    """The module that makes arrays of that kind, or None."""
    if hasattr(array, "__array_namespace__"):
        return array.__array_namespace__()
    package = sys.modules.get(type(array).__module__.partition(".")[0])
    return package if hasattr(package, "from_dlpack") else None


def _has_gaps(tensor: Tensor) -> bool:
    shape, step = tensor.shape[: tensor.ndim], 1
    if not tensor.strides or 0 in shape:
        return False
    for size, stride in zip(shape[::-1], tensor.strides[: tensor.ndim][::-1], strict=True):
        if size > 1 and stride != step:
            return True
        step *= size
    return False


class _Keeper(numpy.ndarray[Any, Any]):
    array: DeviceArray


class Exported:
    """Offers an array, and makes the consumer's stream wait for it."""

    def __init__(self, array: DeviceArray, device: int, context: Context) -> None:
        self._array, self._device, self._context = array, device, context

    @staticmethod
    def from_dlpack(array: Exported) -> Exported:
        """So this class serves as the module of arrays that name none."""
        return array

    def __dlpack_device__(self) -> tuple[int, int]:
        return CUDA, self._device

    def __dlpack__(self, *, stream: int | None = None, **_: Any) -> object:
        """A capsule needs a deleter in C, which may run on any thread and after Python has ended.
        NumPy has one, so this rewrites the capsule of a small array that holds ours."""
        if stream is not None and stream > LEGACY_STREAM:
            self._context.hold_back(stream)
        array = self._array
        keeper = numpy.empty((1,) * array.ndim).view(_Keeper)
        keeper.array = array
        capsule = keeper.__dlpack__()
        tensor = tensor_in(capsule)
        tensor.data, tensor.device_type, tensor.device_id = array.address, CUDA, self._device
        tensor.code = TYPE_CODES[array.dtype.rstrip("0123456789")]
        tensor.bits, tensor.strides = 8 * BYTES[array.dtype], None
        for axis, size in enumerate(array.shape):
            tensor.shape[axis] = size
        return capsule


class OnHost(Place):
    """NumPy works on the array's own memory."""

    takes_out = False

    def publish(self, array: Any) -> Any:
        return getattr(self.module, "asarray", self.module.from_dlpack)(array)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        return numpy.empty(shape, dtype)


class OnDevice(Driver):
    """Each side makes its consumer's stream wait for an array. A call also waits for its own work,
    since the framework may reuse an argument's memory as soon as it is dropped."""

    def adopt(self, array: Any) -> DeviceArray:
        if not self._holds(array):
            array = _NUMPY.adopt(array)
            return self.upload(_NUMPY, _NUMPY.dense(array, common_type(_NUMPY.type_of(array))))
        capsule = array.__dlpack__(stream=LEGACY_STREAM)  # it keeps the memory until it is dropped
        tensor = tensor_in(capsule)
        shape = tuple(tensor.shape[: tensor.ndim])
        if _has_gaps(tensor):
            flat = self.module.asarray(self.module.reshape(array, (-1,)), copy=True)
            return self.adopt(flat).reshape(shape)
        dtype = f"{TYPE_KINDS.get(tensor.code, 'a type of width ')}{tensor.bits}"
        dtype = "bool" if dtype == "bool8" else dtype
        return DeviceArray(tensor.address(), shape, dtype, (capsule, array))

    def publish(self, array: DeviceArray) -> Any:
        return self.publish_all([array])[0]

    def publish_all(self, arrays: Iterable[DeviceArray]) -> tuple[Any, ...]:
        published = tuple(map(self._lend, arrays))  # which is slow, and so done while the GPU works
        self.wait()
        return published

    def dense(self, array: DeviceArray, dtype: str) -> DeviceArray:
        if array.dtype == dtype:
            return super().dense(array, dtype)
        # JAX has no float64 unless it is told to, so that type is always made on the host.
        if dtype == "float64" or not hasattr(self.module, "astype"):
            return self.upload(_NUMPY, _NUMPY.dense(self.download(_NUMPY, array), dtype))
        return self.adopt(self.module.astype(self.publish(array), getattr(self.module, dtype)))

    def _lend(self, array: DeviceArray) -> Any:
        assert self.device is not None
        if array.address % ALIGNMENT:
            array, view = self.empty(array.shape, array.dtype), array
            self.write(array, view)
        if isinstance(array.owner, Lease):
            array.owner.block.was_lent = True
        return self.module.from_dlpack(Exported(array, self.device, self.context))

    def _holds(self, array: Any) -> bool:
        kind, device = array.__dlpack_device__() if hasattr(array, "__dlpack__") else (CPU, 0)
        return kind in ON_A_GPU and device == self.device
