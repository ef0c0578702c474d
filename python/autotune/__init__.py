"""Tuned CUDA kernels for NumPy, CuPy, JAX and PyTorch arrays.

    distances, indices = autotune.knn(queries, corpus, k=10)

Results are of the arguments' kind, and on their device. Device arrays are used where they lie, on
the current stream. Host arrays are streamed through the GPU, or with none, computed on the CPU.
The logger "autotune" tells, at level INFO, which kernel was taken.
"""

from . import _library
from ._index import Index
from ._kmeans import Clustering, kmeans
from ._library import Error, InputError
from ._op_file import Op, load
from ._ops import TopK, cdist, matmul, topk
from ._radius import Within, radius
from ._search import Neighbours, knn
from ._session import configure
from ._tune import tune
from ._tune_kernel import tune_kernel

__version__: str = _library.version().decode()
__all__ = [
    "Clustering",
    "Error",
    "Index",
    "InputError",
    "Neighbours",
    "Op",
    "TopK",
    "Within",
    "cdist",
    "configure",
    "kmeans",
    "knn",
    "load",
    "matmul",
    "radius",
    "topk",
    "tune",
    "tune_kernel",
]
