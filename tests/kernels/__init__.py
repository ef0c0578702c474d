"""Tests of the generated kernels' numbers, against references that are computed here."""
