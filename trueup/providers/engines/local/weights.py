"""Reads a model's weights with NumPy alone.

Most opus-mt models come only as `pytorch_model.bin`, which is a pickle. Its opcodes are followed,
but the few names that it may use lead to harmless functions of ours, so its own code never runs.
"""

import pickle
from collections import OrderedDict
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

Weights = dict[str, NDArray[Any]]

STORAGE_TYPES = {"FloatStorage": "<f4", "HalfStorage": "<f2", "LongStorage": "<i8"}


def read_weights(path: Path) -> Weights:
    if path.suffix == ".safetensors":
        return load_file(path)
    with path.open("rb") as file:
        zipped = file.read(2) == b"PK"
        file.seek(0)
        layouts, storages = _read_zipped(file) if zipped else _read_stream(file)
    return {name: _tensor(storages, *layout) for name, layout in layouts.items()}


class _Layouts(pickle.Unpickler):
    """Loads each tensor as a tuple that says where its numbers lie."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file)
        self.types: dict[str, str] = {}

    def find_class(self, module: str, name: str) -> Any:
        match module, name:
            case "collections", "OrderedDict":
                return OrderedDict
            case "torch._utils", "_rebuild_tensor_v2":
                return lambda storage, *layout: (*storage, *layout[:3])  # offset, shape, strides
            case "torch._utils", "_rebuild_parameter":
                return lambda tensor, *_: tensor
            case "torch", _ if name in STORAGE_TYPES:
                return STORAGE_TYPES[name]
        raise pickle.UnpicklingError(f"it holds more than weights: {module}.{name}")

    def persistent_load(self, pid: Any) -> tuple[str, str]:
        _, dtype, key, *_ = pid
        if dtype not in STORAGE_TYPES.values():
            raise pickle.UnpicklingError("it holds more than weights")
        self.types[key] = dtype
        return key, dtype


def _read_zipped(file: IO[bytes]) -> tuple[dict[str, Any], dict[str, bytes]]:
    with ZipFile(file) as archive:
        root = archive.namelist()[0].partition("/")[0]
        with archive.open(f"{root}/data.pkl") as index:
            reader = _Layouts(index)
            layouts = reader.load()
        return layouts, {key: archive.read(f"{root}/data/{key}") for key in reader.types}


def _read_stream(file: IO[bytes]) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The format before torch 1.6: five pickles, then each storage after its length."""
    for _ in ("magic number", "protocol", "platform"):
        _Layouts(file).load()
    reader = _Layouts(file)
    layouts = reader.load()
    storages = {}
    for key in _Layouts(file).load():
        length = int.from_bytes(file.read(8), "little")
        storages[key] = file.read(length * np.dtype(reader.types[key]).itemsize)
    return layouts, storages


def _tensor(
    storages: dict[str, bytes],
    key: str,
    dtype: str,
    offset: int,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
) -> NDArray[Any]:
    """This constructor, unlike `as_strided`, refuses to reach outside the buffer."""
    width = np.dtype(dtype).itemsize
    return np.ndarray(shape, dtype, storages[key], offset * width, [s * width for s in strides])
