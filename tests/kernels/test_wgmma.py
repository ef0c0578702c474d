"""The wgmma family, which runs on Hopper alone."""

import unittest

from kernels import suite
from kernels.exported import gpu_architecture


@unittest.skipUnless(gpu_architecture() == "sm_90a", "needs a GPU of capability 9.0")
class WgmmaTest(suite.FamilyTest):
    family = "wgmma"
    arithmetic = ("fp16", "fp32", "bf16", "tf32", "fp16 to fp32", "bf16 to fp32")
    configurations = 10
    gemms = 12
