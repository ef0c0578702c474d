"""The fma family, on the GPU or else the shim."""

from kernels import suite
from shim import has_gpu


class FmaTest(suite.FamilyTest):
    family = "fma"
    arithmetic = ("ieee", "fp16", "fp64", "bf16 to fp32", "fp32", "bf16", "fp16 to fp32")
    configurations, stride = (1, 3) if has_gpu() else (3, 1)  # the shim can run all of it
