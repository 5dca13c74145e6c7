import ast
import sys

import pytest
from support import command

from doubleq.resources import PACKAGE

BASE = {
    "errors",
    "files",
    "manifest",
    "mujoco_log",
    "own_code",
    "records",
    "rendering",
    "resources",
    "seeds",
    "settings",
    "tex",
    "data",
}
LEARNING = {"maths", "envs", "networks", "replay"}
MAY_IMPORT = {
    "maths": set(),
    "envs": set(),
    "networks": {"maths", "envs"},
    "replay": {"maths", "envs"},
    "agents": LEARNING,
    "training": LEARNING | {"agents"},
    "tracking": set(),
    "exact": {"maths"},
    "experiment": set(),
    "analysis": {"maths", "experiment"},
} | {name: set() for name in BASE}


@pytest.mark.parametrize("layer", sorted(MAY_IMPORT))
def test_a_layer_imports_only_those_above_it(layer):
    paths = [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]
    imported = set()
    for node in (node for path in paths for node in ast.walk(ast.parse(path.read_text()))):
        if isinstance(node, ast.ImportFrom | ast.Import):
            names = [f"{getattr(node, 'module', '')}.{alias.name}".lstrip(".") for alias in node.names]
            imported |= {name.split(".")[1] for name in names if name.startswith("doubleq.")}
    assert imported <= MAY_IMPORT[layer] | BASE | {layer}


def test_every_part_of_the_package_has_a_place():
    assert {path.stem for path in PACKAGE.glob("[!_]*")} == MAY_IMPORT.keys() | {"cli"}


def test_planning_loads_no_heavy_library():
    script = (
        "import sys; from doubleq.experiment.config import Config; from doubleq.experiment.plan import plan;"
        "plan(Config()); print({'torch', 'pandas', 'matplotlib'} & sys.modules.keys())"
    )
    assert command(sys.executable, "-c", script).stdout == "set()\n"
