"""Tensor files that load without running any code from them."""

import pickle
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils._pytree import tree_map_only

from doubleq.errors import DoubleqError
from doubleq.files import replacing
from doubleq.records import FORMAT_VERSION, check_format


def save(path: Path, content: dict[str, Any]) -> None:
    """Arrays are written as tensors that share their memory, so a replay is not copied."""
    with replacing(path) as file:
        torch.save(
            {"format_version": FORMAT_VERSION} | tree_map_only(np.ndarray, torch.from_numpy, content), file
        )


def load(path: Path) -> dict[str, Any]:
    """Tensors are mapped from the file rather than read into memory."""
    try:
        # Torch writes checksums but does not check them.
        with zipfile.ZipFile(path) as archive:
            if archive.testzip():
                raise zipfile.BadZipFile("wrong checksum")
        content: dict[str, Any] = torch.load(path, weights_only=True, mmap=True, map_location="cpu")
    except (zipfile.BadZipFile, pickle.UnpicklingError, RuntimeError) as error:
        raise DoubleqError(f"{path} is damaged, or was not written by doubleq") from error
    check_format(content, path)
    return content
