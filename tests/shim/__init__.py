"""Gives a test a device: the machine's GPU if it has one, else the CPU shim (docs/shim.md)."""

from __future__ import annotations

import functools
import os
import shutil
import subprocess

from support import ProgramTest
from translator.translate import LIBRARIES


@functools.cache
def has_gpu() -> bool:
    """AUTOTUNE_TEST_SHIM=1 hides a real GPU from the tests that can do without."""
    if os.environ.get("AUTOTUNE_TEST_SHIM") or os.environ.get("CUDA_VISIBLE_DEVICES") == "":
        return False
    try:
        listed = subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True, check=False)
    except OSError:
        return False
    return listed.returncode == 0 and listed.stdout.startswith("GPU")


def hide_gpu() -> None:
    """A machine that has none is left as it is, since the library takes another path there."""
    if shutil.which("nvidia-smi"):
        os.environ["CUDA_VISIBLE_DEVICES"] = ""


def shim_environment(architecture: str = "sm_75") -> dict[str, str]:
    """The variables under which a program finds the shim's device, as sm_75, sm_80 or sm_90a."""
    path = [str(LIBRARIES), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
    return {
        "LD_LIBRARY_PATH": ":".join(path),
        "CUDA_VISIBLE_DEVICES": "0",
        "AUTOTUNE_SHIM_CAPABILITY": architecture.removeprefix("sm_").removesuffix("a"),
    }


class ShimTest(ProgramTest):
    """Runs the program on the shim."""

    on_shim = True

    def setUp(self) -> None:
        super().setUp()
        if self.on_shim:
            self.env |= shim_environment()


class DeviceTest(ShimTest):
    """The same, but on the GPU where there is one."""

    on_shim = not has_gpu()
