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

# For each of the user's folders, the modules that have made way for another folder's of the same names.
_set_aside: dict[Path, dict[str, ModuleType]] = {}


def split_reference(reference: str) -> tuple[Path, str, str]:
    """The folder to look in, the module and the name. Paths start at the working directory."""
    where, _, name = reference.rpartition(":")
    try:
        path = Path(where).expanduser().absolute()
    except RuntimeError:
        raise DoubleqError(f"cannot load {reference}: there is no such home folder") from None
    if not (where and name) or (path.suffix == ".py" and "." in path.stem):
        raise DoubleqError(f"{reference!r} must look like file.py:Name, with one dot in the file's name")
    return (path.parent, path.stem, name) if path.suffix == ".py" else (Path.cwd(), where, name)


def load(reference: str) -> Callable[..., Any]:
    """Runs the file. A name such as `Maze-v0` is a Gymnasium id that the file registers."""
    folder, module_name, name = split_reference(reference)
    is_file = reference.rpartition(":")[0].endswith(".py")
    if is_file and not (folder / f"{module_name}.py").is_file():
        raise DoubleqError(f"cannot load {reference}: there is no file {folder / module_name}.py")
    _import_from(folder)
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


def _import_from(folder: Path) -> None:
    """Its modules come after libraries, and before those of the user's other folders."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    # Snakemake puts the working directory on the path.
    for other in {Path.cwd(), *_set_aside} - {folder}:
        if shared := _module_names(folder) & _module_names(other):
            sys.path.sort(key=lambda entry: Path(entry).absolute() == other)
            for name, module in list(sys.modules.items()):
                top = name.partition(".")[0]
                if top in shared and _is_from(module, other / top):
                    _set_aside.setdefault(other, {})[name] = sys.modules.pop(name)
    sys.modules.update(_set_aside.get(folder, {}))
    _set_aside[folder] = {}


def _is_from(module: ModuleType, home: Path) -> bool:
    """`home` is a package's folder, or a module's file without its suffix."""
    places = [getattr(module, "__file__", None), *getattr(module, "__path__", ())]
    return any(f"{place}/".startswith((f"{home}.", f"{home}/")) for place in places)


def _module_names(folder: Path) -> set[str]:
    """A package needs no __init__.py."""
    return {file.stem for file in folder.glob("*.py")} | {file.parent.name for file in folder.glob("*/*.py")}


@functools.cache
def _run_file(path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(f"_users_file_{path.stem}", path)
    assert spec and spec.loader
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
