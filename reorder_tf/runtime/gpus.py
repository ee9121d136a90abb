"""Helps TensorFlow to find an NVIDIA GPU, and explains why it has not. This imports no TensorFlow."""

import ctypes
import os
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

# cusolver, after the libraries that it needs.
_LIBRARIES = (
    "nvjitlink/lib/libnvJitLink.so.*",
    "cublas/lib/libcublasLt.so.*",
    "cublas/lib/libcublas.so.*",
    "cusparse/lib/libcusparse.so.*",
    "cusolver/lib/libcusolver.so.*",
)
_DEVICES = Path("/dev")


@cache
def load_cusolver() -> None:
    """Loads pip's cusolver. TensorFlow 2.21 does not look for it there, and without it uses no GPU.

    Call this before TensorFlow first lists its devices.
    """
    for folder in _pip_cuda_folders():
        for library in (path for pattern in _LIBRARIES for path in sorted(folder.glob(pattern))):
            with suppress(OSError):  # `why_unused` reports the outcome.
                ctypes.CDLL(str(library))


def why_unused() -> str | None:
    """The likely reason that TensorFlow found no GPU, or None if the machine has none."""
    if not (any(_DEVICES.glob("nvidia[0-9]*")) or (_DEVICES / "dxg").exists()):  # The second is WSL's.
        return None
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return "CUDA_VISIBLE_DEVICES hides it"
    if not any((folder / "cudnn").is_dir() for folder in _pip_cuda_folders()):
        return "the CUDA libraries are not installed. For an NVIDIA GPU, install reorder-tf's `gpu` extra"
    return "TensorFlow cannot load its driver or a CUDA library. Set TF_CPP_MIN_LOG_LEVEL=0 to see which"


def _pip_cuda_folders() -> list[Path]:
    package = find_spec("nvidia")
    return list(map(Path, package.submodule_search_locations or ())) if package else []
