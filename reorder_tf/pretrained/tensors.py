"""Reads named tensors from safetensors, and from PyTorch's files without running the code in a pickle."""

import pickle
import zipfile
from collections import OrderedDict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

Tensors = dict[str, Callable[[], np.ndarray]]  # Each is read when it is called for.
_DTYPES = {"FloatStorage": "float32", "HalfStorage": "float16", "BFloat16Storage": "bfloat16"}


class _View(NamedTuple):
    """A tensor as PyTorch pickles it: a part of a storage. The sizes count elements."""

    storage: str
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]


class _Unpickler(pickle.Unpickler):
    """Knows only the few names that a dict of tensors needs, and puts harmless stand-ins for them."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.dtypes: dict[str, str] = {}  # Of each storage.

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("collections", "OrderedDict"):
            return OrderedDict
        if (module, name) == ("torch._utils", "_rebuild_tensor_v2"):
            return lambda *arguments: _View(*arguments[:4])
        if module == "torch" and name in _DTYPES:
            return _DTYPES[name]
        raise ValueError(f"it asks for {module}.{name}, which is no plain tensor")

    def persistent_load(self, storage: tuple) -> str:
        _, dtype, key, *_ = storage
        self.dtypes[key] = dtype
        return key


def read_tensors(path: Path) -> Tensors:
    """A damaged file raises ValueError, or safetensors' own error."""
    import ml_dtypes  # noqa: F401  Teaches NumPy bfloat16.
    from safetensors import safe_open

    if path.suffix == ".safetensors":
        file = safe_open(str(path), "np")
        return {name: partial(file.get_tensor, name) for name in file.keys()}  # noqa: SIM118
    try:
        views, storages = _zipped(path) if zipfile.is_zipfile(path) else _in_a_row(path)
    except (pickle.UnpicklingError, EOFError, zipfile.BadZipFile) as error:
        raise ValueError(error) from error
    return {name: partial(_tensor, view, storages[view.storage]) for name, view in views.items()}


def _zipped(path: Path) -> tuple[dict[str, _View], dict[str, np.ndarray]]:
    """The format since PyTorch 1.6."""
    with zipfile.ZipFile(path) as archive:
        folder = archive.namelist()[0].partition("/")[0]
        with archive.open(f"{folder}/data.pkl") as file:
            views = (unpickler := _Unpickler(file)).load()
        dtypes = unpickler.dtypes.items()
        return views, {key: np.frombuffer(archive.read(f"{folder}/data/{key}"), kind) for key, kind in dtypes}


def _in_a_row(path: Path) -> tuple[dict[str, _View], dict[str, np.ndarray]]:
    """The earlier format, which most OPUS-MT models have: five pickles, and then each storage."""
    with path.open("rb") as file:
        for _ in ("magic number", "version", "system"):
            _Unpickler(file).load()
        views, storages = (unpickler := _Unpickler(file)).load(), {}
        for key in _Unpickler(file).load():
            dtype, count = np.dtype(unpickler.dtypes[key]), int.from_bytes(file.read(8), "little")
            storages[key] = np.frombuffer(file.read(count * dtype.itemsize), dtype, count)
        return views, storages


def _tensor(view: _View, storage: np.ndarray) -> np.ndarray:
    size = storage.itemsize
    # NumPy checks that the view lies within the storage.
    return np.ndarray(view.shape, storage.dtype, storage, view.offset * size, np.multiply(view.strides, size))
