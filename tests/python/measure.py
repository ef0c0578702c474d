"""Measures what a call costs (docs/library.md). It needs a GPU, nvcc and PyTorch."""

import ctypes
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch

import autotune
from autotune import _library, _session

ROOT = Path(__file__).resolve().parents[2]
M, N, D, K = 2000, 50_000, 300, 10
PROBLEM = {"op": "knn-euclid", "shape": f"{M}x{N}x{D}", "k": K}


def build_export(folder: str) -> Callable[..., float]:
    flags = [f"--{name}={value}" for name, value in PROBLEM.items()]
    export = [ROOT / "build/autotune", "export", *flags, "--name", "exported"]
    subprocess.run(export, cwd=folder, check=True)
    major, minor = torch.cuda.get_device_capability()
    arch = f"{major}{minor}" + "a" * (major == 9)
    subprocess.run(
        f"nvcc -O2 -std=c++17 -gencode arch=compute_{arch},code=sm_{arch} -shared -Xcompiler -fPIC "
        f"-I {folder} -I tuner/include tests/python/launch_cost.cu -L build -lautotune "
        f"-o {folder}/launch.so".split(),
        cwd=ROOT,
        check=True,
    )
    signature = (ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
    return ctypes.CFUNCTYPE(ctypes.c_double, *signature)(
        ("launch", ctypes.CDLL(f"{folder}/launch.so"))
    )


def microseconds(work: Callable[[], object], calls: int = 1) -> float:
    """A call's share of the time from an idle device until it is idle again."""
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        work()
    torch.cuda.synchronize()
    return 1e6 * (time.perf_counter() - start) / calls


def compare(title: str, ours: Callable[[], float], export: Callable[[], float]) -> None:
    samples = [(ours(), export()) for _ in range(101)]
    x, y = map(statistics.median, zip(*samples, strict=True))
    print(f"{title}: {x:.1f} us, export {y:.1f} us ({x - y:+.1f} us, {x / y - 1:+.1%})")


def readiness(kernel_settings: dict[str, object]) -> float:
    """Milliseconds to open a session and a kernel that is cached on disk, but not loaded."""
    kernel = ctypes.c_void_p()
    start = time.perf_counter()
    session = _session.Session({}, None)
    _library.open_kernel(session.handle, _library.request(kernel_settings), kernel)
    taken = time.perf_counter() - start
    ctypes.CDLL("libautotune.so.0").autotune_kernel_close(kernel)
    return 1e3 * taken


def main() -> None:
    torch.manual_seed(0)
    a, b = torch.randn(M, D, device="cuda"), torch.randn(N, D, device="cuda")
    first, *later = (readiness(PROBLEM | {"device": 0}) for _ in range(12))
    print(f"ready: {statistics.median(later):.1f} ms, at worst {max(later):.1f}; first {first:.0f}")

    with tempfile.TemporaryDirectory() as folder:
        launch = build_export(folder)
    found = autotune.knn(a, b, K)
    expected = [torch.zeros_like(it) for it in found]
    loaded, size = _session.kernel(0, (M, N, D), *PROBLEM.items()), ctypes.c_size_t()
    values = (*(it.data_ptr() for it in (a, b, *expected)), M, N, D, K)
    call = loaded.pack(
        dict(zip(loaded.inputs + loaded.outputs + loaded.sizes, values, strict=True))
    )
    kernel = loaded.handle
    _library.workspace(kernel, call, size)
    workspace = torch.empty(size.value, dtype=torch.uint8, device="cuda")

    def queue(which: ctypes.c_void_p | None = None) -> float:
        if (taken := launch(which, call, workspace.data_ptr())) < 0:
            raise SystemExit("a launch failed")
        return taken

    def queue_when_idle(which: ctypes.c_void_p | None = None) -> float:
        torch.cuda.synchronize()
        return queue(which)

    queue()
    print("equal to the export's result:", all(map(torch.equal, found, expected)))
    compare("host time of a launch", lambda: queue_when_idle(kernel), queue_when_idle)
    for title, calls in [
        ("autotune.knn, one call and a wait", 1),
        ("autotune.knn, 20 in a row", 20),
    ]:
        compare(
            title,
            lambda calls=calls: microseconds(lambda: autotune.knn(a, b, K), calls),
            lambda calls=calls: microseconds(queue, calls),
        )


if __name__ == "__main__":
    main()
