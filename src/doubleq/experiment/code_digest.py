"""A hash of just the code that a function or class can reach, read from the source without importing it.

Comments, docstrings, type hints, log and error messages and layout do not count. Nor does a branch of
`if settings.x`, `if settings.x == "y"` or the like that the run's settings rule out. So in the package,
`settings` always names the settings of the run.
"""

import ast
import functools
import hashlib
import importlib.util
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

SOURCE = Path(__file__).parents[2]
PACKAGE = "doubleq"
# These cannot change a result. The settings' values are hashed apart.
IGNORED_MODULES = {f"{PACKAGE}.{name}" for name in ("errors", "files", "own_code", "settings")}
ON_IMPORT = "<on import>"
EVERYTHING = "*"
# As Gymnasium's registry names a class.
_ENTRY_POINT = re.compile(r"'([\w.]+):(\w+)'")

Symbol = tuple[str, str]


class Roots(NamedTuple):
    source: Path
    own: Path | None

    def find(self, module: str) -> Path | None:
        """None for a library."""
        root = self.source if module.partition(".")[0] == PACKAGE else self.own
        return root and _file_of(root, module)


@functools.cache
def _file_of(root: Path, module: str) -> Path | None:
    stem = root.joinpath(*module.split("."))
    return next(filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py"))), None)


def code_digest(
    module: str, name: str, settings: Mapping[str, Any], source: Path = SOURCE, own: Path | None = None
) -> str:
    """Imports are followed within the package, and within the user's folder `own`."""
    texts = reached_code(module, name, settings, Roots(source, own))
    # Imports and modules that add no code of their own leave no trace.
    return hashlib.sha256(repr(sorted(item for item in texts.items() if item[1])).encode()).hexdigest()


def reached_code(module: str, name: str, settings: Mapping[str, Any], roots: Roots) -> dict[Symbol, str]:
    texts: dict[Symbol, str] = {}
    waiting = [(module, name)]
    while waiting:
        symbol = module, name = waiting.pop()
        if symbol in texts or module in IGNORED_MODULES or not roots.find(module):
            continue
        texts[symbol], reached = _read_module(roots, module).expand(name, settings)
        waiting += [(module, ON_IMPORT), *reached]
    return texts


@dataclass
class _Module:
    name: str
    roots: Roots
    definitions: dict[str, list[str]] = field(default_factory=dict)
    imports: dict[str, Symbol] = field(default_factory=dict)

    @property
    def is_ours(self) -> bool:
        return self.name.partition(".")[0] == PACKAGE

    def bind(self, name: str, target: Symbol) -> None:
        """`import a.b` and `from a import *` bind no name to look for, so they always count as used."""
        if not name.isidentifier():
            name = f"_{len(self.imports)}"
            self.definitions.setdefault(ON_IMPORT, []).append(name)
        self.imports[name] = target

    def expand(self, name: str, settings: Mapping[str, Any]) -> tuple[str, list[Symbol]]:
        """The code of `name`, and the symbols that it mentions."""
        if name == EVERYTHING:
            return "", [(self.name, each) for each in [*self.definitions, *self.imports]]
        text, reached = "", []
        if name in self.imports:
            origin, original = self.imports[name]
            if self.roots.find(f"{origin}.{original}"):
                reached = [(f"{origin}.{original}", EVERYTHING)]
            elif self.roots.find(origin):
                reached = [(origin, original)]
            else:
                text = f"from {origin} import {original}"
        for definition in self.definitions.get(name, []):
            outcomes = tuple(_outcome(condition, settings) for condition in _conditions(definition))
            pruned, mentioned = _prune(definition, outcomes)
            text += pruned
            reached += [(self.name, each) for each in mentioned]
            if not self.is_ours:
                reached += _ENTRY_POINT.findall(pruned)
        return text, reached


@functools.cache
def _read_module(roots: Roots, name: str) -> _Module:
    path, module = roots.find(name), _Module(name, roots)
    assert path
    tree = _Bare(module.is_ours).visit(ast.parse(path.read_bytes(), path))
    package = name if path.stem == "__init__" else name.rpartition(".")[0]
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            origin = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                module.bind(alias.asname or alias.name, (origin, alias.name))
        elif isinstance(node, ast.Import):
            for alias in node.names:
                module.bind(alias.asname or alias.name, (alias.name, EVERYTHING))
    for statement in tree.body:
        if not isinstance(statement, ast.Import | ast.ImportFrom | ast.Pass):
            module.definitions.setdefault(_defined_name(statement), []).append(ast.unparse(statement))
    return module


def _defined_name(statement: ast.stmt) -> str:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return ON_IMPORT


class _Bare(ast.NodeTransformer):
    """Removes docstrings, messages and type hints, but for those of classes, which define fields."""

    def __init__(self, log_is_a_logger: bool) -> None:
        self._log_is_a_logger = log_is_a_logger

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, ast.FunctionDef):
            node.returns, node.type_params = None, []
        elif isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Attribute):
            node.annotation = ast.Constant(None)
        elif isinstance(node, ast.Raise):
            node.exc = node.cause = None
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [statement for statement in body if not self._does_nothing(statement)] or [ast.Pass()]
        return super().generic_visit(node)

    def _does_nothing(self, statement: ast.stmt) -> bool:
        match statement:
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id="log")))):
                return self._log_is_a_logger
        return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


Condition = tuple[str, tuple[Any, ...]]


def _condition(node: ast.AST) -> Condition | None:
    """The setting that a branch tests, and the constant that it is compared with, if any."""
    if not isinstance(node, ast.If | ast.IfExp):
        return None
    tested: ast.expr = node.test
    compared: tuple[Any, ...] = ()
    match tested:
        case ast.Compare(left=left, ops=[ast.Eq()], comparators=[ast.Constant(value=constant)]):
            tested, compared = left, (constant,)
    match tested:
        case ast.Attribute(value=ast.Name(id="settings") | ast.Attribute(attr="settings"), attr=setting):
            return setting, compared
    return None


@functools.cache
def _conditions(definition: str) -> tuple[Condition, ...]:
    return tuple(condition for node in ast.walk(ast.parse(definition)) if (condition := _condition(node)))


def _outcome(condition: Condition, settings: Mapping[str, Any]) -> bool | None:
    setting, compared = condition
    if setting not in settings:
        return None
    return bool(settings[setting] == compared[0] if compared else settings[setting])


@functools.cache
def _prune(definition: str, outcomes: tuple[bool | None, ...]) -> tuple[str, frozenset[str]]:
    """The definition without its dead branches, and the names that are left in it."""
    known = dict(zip(_conditions(definition), outcomes, strict=True))

    class Pruner(ast.NodeTransformer):
        def generic_visit(self, node: Any) -> Any:
            condition = _condition(node)
            super().generic_visit(node)
            if condition is None or known[condition] is None:
                return node
            return node.body if known[condition] else node.orelse

    tree = Pruner().visit(ast.parse(definition))
    return ast.unparse(tree), frozenset(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
