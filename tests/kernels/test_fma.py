"""The fma family, on the GPU or else the shim."""

from kernels import suite
from kernels.precision import PRECISIONS


class FmaTest(suite.FamilyTest):
    family = "fma"
    precisions = PRECISIONS
