"""Users' own agents and environments, named as `file.py:Name` or `module:Name`."""

import functools
import importlib
import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from doubleq.errors import DoubleqError


def split_reference(reference: str) -> tuple[Path, str, str]:
    """The folder to look in, the module and the name. Paths start at the working directory."""
    where, _, name = reference.rpartition(":")
    path = Path(where).expanduser().absolute()
    if not (where and name) or (path.suffix == ".py" and "." in path.stem):
        raise DoubleqError(f"{reference!r} must look like file.py:Name, with one dot in the file's name")
    return (path.parent, path.stem, name) if path.suffix == ".py" else (Path.cwd(), where, name)


def load(reference: str) -> Callable[..., Any]:
    """Runs the file. A name such as `Maze-v0` is a Gymnasium id that the file registers."""
    folder, module_name, name = split_reference(reference)
    is_file = reference.rpartition(":")[0].endswith(".py")
    if is_file and not (folder / f"{module_name}.py").is_file():
        raise DoubleqError(f"cannot load {reference}: there is no file {folder / module_name}.py")
    # Last, so that the file can import its neighbours and they cannot hide a library.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    try:
        module = _run_file(folder / f"{module_name}.py") if is_file else importlib.import_module(module_name)
    except Exception as error:
        raise DoubleqError(f"cannot load {reference}: {type(error).__name__}: {error}") from error
    if not name.isidentifier():
        import gymnasium

        return functools.partial(gymnasium.make, name, disable_env_checker=True)
    if not callable(found := getattr(module, name, None)):
        raise DoubleqError(f"cannot load {reference}: it defines no class or function {name}")
    return found


@functools.cache
def _run_file(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"_users_file_{path.stem}", path)
    assert spec and spec.loader
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
