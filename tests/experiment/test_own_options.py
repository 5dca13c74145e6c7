"""Options take the types of a signature, even one that names what only a type checker imports."""

import pytest

from doubleq.errors import DoubleqError
from doubleq.experiment.own import typed_options

FACTORY = """
from typing import TYPE_CHECKING
if TYPE_CHECKING:
    from collections.abc import Sequence
    from numbers import Real
    from gymnasium import Env

def make(walls: bool, sizes: Sequence[int] = (), wind: Real | None = None, costs: list[Real] = ()) -> Env: ...
"""


@pytest.fixture
def factory(tmp_path):
    (tmp_path / "deferred_maze.py").write_text(FACTORY)
    return f"{tmp_path / 'deferred_maze.py'}:make"


def test_options_of_unknown_types_pass_and_the_rest_are_converted(factory):
    given = {"walls": "off", "sizes": [2, 3], "wind": "1e-4", "costs": [0.5]}
    assert typed_options(factory, given) == given | {"walls": False, "wind": 1e-4}


def test_the_known_types_are_still_checked(factory):
    with pytest.raises(DoubleqError, match=r"walls: .*boolean"):
        typed_options(factory, {"walls": "sometimes"})
