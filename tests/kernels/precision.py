"""The four floating-point formats: their bytes, their range and their spacing."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, repr=False)
class Precision:
    name: str
    size: int  # in bytes
    digits: int  # in bits, the hidden one included
    max_exponent: int
    code: str  # for struct

    def __repr__(self) -> str:
        return self.name

    @property
    def largest(self) -> float:
        return math.ldexp(2 - 2.0 ** (1 - self.digits), self.max_exponent)

    @property
    def smallest(self) -> float:
        """The smallest subnormal."""
        return math.ldexp(1, 2 - self.max_exponent - self.digits)

    def ulp(self, value: float) -> float:
        spacing = math.ldexp(1, math.frexp(value)[1] - self.digits) if value else 0
        return max(spacing, self.smallest)

    def encode(self, values: Sequence[float]) -> bytes:
        """bf16 is truncated, which is harmless: references start from the stored values."""
        packed = struct.pack(f"{len(values)}{self.code}", *values)
        return memoryview(packed).cast("H")[1::2].tobytes() if self.name == "bf16" else packed

    def decode(self, data: bytes) -> tuple[float, ...]:
        count = len(data) // self.size
        if self.name == "bf16":
            wide = bytearray(4 * count)
            wide[2::4], wide[3::4] = data[0::2], data[1::2]
            data = bytes(wide)
        return struct.unpack(f"{count}{self.code}", data)


FP16 = Precision("fp16", 2, 11, 15, "e")
BF16 = Precision("bf16", 2, 8, 127, "f")
FP32 = Precision("fp32", 4, 24, 127, "f")
FP64 = Precision("fp64", 8, 53, 1023, "d")
PRECISIONS = (FP16, BF16, FP32, FP64)
