"""The wgmma family, which runs on Hopper alone."""

import unittest

from kernels import suite
from kernels.exported import architecture
from kernels.precision import BF16, FP16


@unittest.skipUnless(architecture() == "sm_90a", "needs a GPU of capability 9.0")
class WgmmaTest(suite.FamilyTest):
    family = "wgmma"
    precisions = (FP16, BF16)
    gives_fp32 = False
    configurations = 16
