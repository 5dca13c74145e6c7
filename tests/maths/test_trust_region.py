import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from doubleq.maths.trust_region import conjugate_gradient, line_search, natural_step


def problem(seed, size=6):
    rng = np.random.default_rng(seed)
    root = rng.standard_normal((size, size))
    return root @ root.T + np.eye(size), rng.standard_normal(size)


@given(st.integers(0, 1000))
def test_conjugate_gradients_solve_n_equations_in_n_steps(seed):
    matrix, b = problem(seed)
    assert conjugate_gradient(matrix.dot, b, 6) == pytest.approx(np.linalg.solve(matrix, b), abs=1e-5)


def test_one_step_is_steepest_descent_by_hand():
    assert conjugate_gradient(np.diag([1.0, 3.0]).dot, np.ones(2), 1).tolist() == [0.5, 0.5]


@given(st.integers(0, 1000), st.integers(1, 8))
def test_the_step_goes_uphill_and_is_on_the_bound_however_early_it_stops(seed, iterations):
    fisher, gradient = problem(seed)
    step = natural_step(fisher.dot, gradient, 0.01, iterations)
    assert step @ gradient > 0
    assert step @ fisher @ step / 2 == pytest.approx(0.01)


def test_no_gradient_gives_no_step():
    assert natural_step(np.eye(2).dot, np.zeros(2), 0.01, 10).tolist() == [0, 0]


@pytest.mark.parametrize(("largest", "found"), [(2, 1), (0.3, 0.25), (0.125, 0.125), (0.1, 0)])
def test_the_line_search_takes_the_first_acceptable_fraction_or_none(largest, found):
    assert line_search(lambda fraction: fraction <= largest, 0.5, 4) == found
