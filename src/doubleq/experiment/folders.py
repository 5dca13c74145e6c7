"""Output folders that hold only what the last build made."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def empty(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


@contextmanager
def replacing_folder(folder: Path) -> Iterator[Path]:
    """An empty folder that takes the place of `folder` once it is whole."""
    partial = empty(folder.with_name(f".{folder.name}.partial"))
    yield partial
    empty(folder).rmdir()
    partial.rename(folder)
