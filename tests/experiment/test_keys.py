import shutil

import pytest
from support import preset_run

from doubleq.experiment.code_digest import SOURCE, code_digest
from doubleq.experiment.keys import keys_of

RUNS = {
    name: preset_run(name.split()[0], env).settings.model_dump(mode="json")
    for name, env in {
        "dqn": "Pong",
        "dqn vector": "CartPole-v1",
        "double_dqn": "Pong",
        "rainbow": "Pong",
        "spr": "Pong",
        "a2c": "Pong",
        "ppo": "Hopper-v5",
    }.items()
}
VALUE_BASED = {"dqn", "dqn vector", "double_dqn", "rainbow", "spr"}


def changed_by(edit, tmp_path, root=("doubleq.training.trainer", "Trainer")):
    file, old, new = edit
    shutil.copytree(SOURCE / "doubleq", tmp_path / "doubleq", ignore=shutil.ignore_patterns("__pycache__"))
    path = tmp_path / "doubleq" / file
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return {
        name
        for name, values in RUNS.items()
        if code_digest(*root, values, tmp_path) != code_digest(*root, values)
    }


@pytest.mark.parametrize(
    ("edit", "stale"),
    [
        (("maths/losses.py", "errors.abs() - 0.5", "errors.abs()"), {"dqn", "dqn vector", "double_dqn"}),
        (("maths/losses.py", "1 + clip_range", "2 + clip_range"), {"ppo"}),
        (("maths/losses.py", "return -ratios", "return ratios"), {"a2c", "ppo"}),
        (("maths/losses.py", "eps=1e-3", "eps=1e-4"), {"spr"}),
        (("maths/targets.py", ".clamp(min=0)", ""), {"rainbow", "spr"}),
        (("maths/returns.py", " * ~ended_t", ""), {"a2c", "ppo"}),
        (
            ("agents/q_learning.py", "self._run(self.online, next_", "self._run(self.target, next_"),
            {"double_dqn", "rainbow", "spr"},
        ),
        (("replay/sum_tree.py", "FANOUT = 32", "FANOUT = 16"), {"rainbow", "spr"}),
        (("replay/buffer.py", "stops.cumsum(1) == stops", "~stops"), VALUE_BASED),
        (("envs/atari.py", "INTER_AREA", "INTER_LINEAR"), set(RUNS) - {"dqn vector", "ppo"}),
        (("envs/vector.py", "+= points", "-= points"), set(RUNS)),
        (("maths/losses.py", "import torch\n", "import numpy as torch\n"), set(RUNS)),
        (("maths/losses.py", "import torch\n", "import torch\n\ntorch.manual_seed(1)\n"), set(RUNS)),
        (("maths/losses.py", "Half the square", "Half of the square"), set()),
        (("maths/targets.py", "# A masked sum", "\n\n    # One masked sum"), set()),
        (
            (
                "maths/losses.py",
                "def huber(errors: Tensor)",
                "def unused(): ...\ndef huber[T: Tensor](errors: T)",
            ),
            set(),
        ),
        (("training/episodes.py", "NEGLIGIBLE_WEIGHT = 0.01", "NEGLIGIBLE_WEIGHT = 0.02"), set()),
        (("networks/compiler.py", "once for this machine", "once"), set()),
        (("training/csv_log.py", "has lost rows", "lacks rows"), set()),
        (("networks/layers.py", "np.sqrt(np.abs(normal))", "normal"), {"rainbow", "spr"}),
        (("training/progress.py", "a second", "per second"), set()),
        (("analysis/style.py", "6.3", "6"), set()),
    ],
    ids=lambda value: value[0] if isinstance(value, tuple) else str(len(value)),
)
def test_an_edit_makes_just_the_runs_that_use_it_stale(edit, stale, tmp_path):
    assert changed_by(edit, tmp_path) == stale


@pytest.mark.parametrize(
    ("edit", "stale"),
    [
        (("training/episodes.py", "NEGLIGIBLE_WEIGHT = 0.01", "NEGLIGIBLE_WEIGHT = 0.02"), set(RUNS)),
        (("agents/q_policy.py", "values.max(1)", "values.mean(1)"), VALUE_BASED),
        (("replay/buffer.py", "stops.cumsum(1) == stops", "~stops"), set()),
    ],
)
def test_evaluation_follows_its_own_code(edit, stale, tmp_path):
    assert changed_by(edit, tmp_path, ("doubleq.training.episodes", "Evaluator")) == stale


@pytest.mark.parametrize(
    "caller",
    [
        "from doubleq.b import f\ndef main(): return f()",
        "from doubleq.b import f as g\ndef main(): return g()",
        "from .b import f\ndef main(): return f()",
        "from doubleq import b\ndef main(): return b.f()",
        "from doubleq.b import *\ndef main(): return f()",
        "import doubleq.b\ndef main(): return doubleq.b.f()",
        "import doubleq.b as c\ndef main(): return c.f()",
        "def main():\n from doubleq.b import f\n return f()",
        "from doubleq.b import f\nTABLE = {}\nTABLE['f'] = f\ndef main(): return TABLE['f']()",
        "from doubleq.b import f\ndef main(settings): return f() if settings.unheard_of else 0",
    ],
)
def test_every_way_of_importing_is_followed(caller, tmp_path):
    digests = set()
    for result in "12":
        package = tmp_path / result / "doubleq"
        package.mkdir(parents=True)
        for name, text in {"__init__": "", "a": caller, "b": f"def f(): return {result}"}.items():
            (package / f"{name}.py").write_text(text)
        digests.add(code_digest("doubleq.a", "main", {}, package.parent))
    assert len(digests) == 2


def test_settings_change_the_key_of_the_stage_that_uses_them():
    base, faster, longer = (
        keys_of(preset_run("dqn", "Pong", **changes).settings)
        for changes in ({}, {"learning_rate": 1}, {"evaluation.episodes": 9})
    )
    assert faster.settings != base.settings
    assert (longer.settings, longer.code) == (base.settings, base.code)
    assert longer.evaluation != base.evaluation
