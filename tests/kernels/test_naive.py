"""The naive family, on the GPU or else the shim."""

from kernels import suite


class NaiveTest(suite.FamilyTest):
    family = "naive"
    arithmetic = ("fp16", "fp32", "fp64", "bf16")
    splits = False
    configurations = 1
    stride = 3
    test_more_than_two_billion_results = None  # its grid and its stores are fma's
