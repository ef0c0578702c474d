"""The mma family, on the GPU or else the shim as sm_80."""

import unittest

from kernels import suite
from kernels.exported import gpu_architecture


@unittest.skipIf(gpu_architecture() == "sm_75", "needs a GPU of capability 8.0 or more")
class MmaTest(suite.FamilyTest):
    family = "mma"
    arithmetic = ("fp16", "fp32", "fp64", "tf32", "bf16", "bf16 to fp32", "fp16 to fp32")
    configurations = 4
