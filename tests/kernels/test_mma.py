"""The mma family, on the GPU or else the shim as sm_80."""

import unittest

from kernels import suite
from kernels.exported import gpu_architecture
from kernels.jobs import jobs
from kernels.pairwise import Known


@unittest.skipIf(gpu_architecture() == "sm_75", "needs a GPU of capability 8.0 or more")
class MmaTest(suite.FamilyTest):
    family = "mma"
    arithmetic = ("fp16", "fp32", "fp64", "tf32", "bf16", "bf16 to fp32", "fp16 to fp32")
    configurations = 4

    @jobs
    def test_the_device_truncates_as_the_error_bounds_assume(self):
        """Three quarters of an ulp are lost, where rounding would gain a whole one."""
        yield self.job("dot", "fp16 to fp32", 2, [Known([1, 3 * 2**-13], [1, 2**-12], 1)])
