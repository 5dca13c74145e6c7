"""Statistics against values worked by hand and against brute force."""

import functools
import itertools
import math
import statistics

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from doubleq.analysis import bootstrap
from doubleq.analysis.bands import band, moving_average
from doubleq.analysis.claims import Claim, Estimate, above, near
from doubleq.analysis.collect import snapshot_means
from doubleq.analysis.intervals import least_difference, least_mean, mean_difference, mean_over_tasks
from doubleq.analysis.normalize import human_normalized, published_scores
from doubleq.analysis.paging import even_parts

GAMES = [np.array([0.0, 0.2, 0.1, 0.5]), np.array([0.4, 0.8]), np.array([1.0, 9.0])]
seed_scores = st.lists(st.integers(-4, 12).map(lambda quarters: quarters / 4), min_size=1, max_size=5)
repeatable = settings(derandomize=True, deadline=None, max_examples=40)


def test_aggregates_by_hand():
    assert bootstrap.median(GAMES) == pytest.approx(0.6)
    assert bootstrap.mean(GAMES) == pytest.approx((0.2 + 0.6 + 5) / 3)
    assert bootstrap.interquartile_mean(GAMES) == pytest.approx((0.2 + 0.4 + 0.5 + 0.8) / 4)
    assert bootstrap.optimality_gap(GAMES) == pytest.approx((0.8 + 0.4 + 0) / 3)
    assert bootstrap.profile(GAMES, np.array([-1, 0.4, 1])) == pytest.approx([1, 1.75 / 3, 0.5 / 3])


@repeatable
@given(st.lists(st.tuples(seed_scores, seed_scores), min_size=1, max_size=4))
def test_improvement_counts_every_pair(games):
    chances = [
        statistics.mean(1 if a > b else 0.5 if a == b else 0 for a in first for b in second)
        for first, second in games
    ]
    first, second = ([np.array(scores) for scores in side] for side in zip(*games, strict=True))
    assert bootstrap.improvement(first, second) == pytest.approx(statistics.mean(chances))


@pytest.mark.parametrize(
    "statistic",
    [
        bootstrap.median,
        bootstrap.mean,
        bootstrap.interquartile_mean,
        bootstrap.optimality_gap,
        functools.partial(bootstrap.profile, thresholds=np.array([0.15, 0.6])),
    ],
)
def test_bootstrap_matches_every_resample_within_games(statistic):
    resamples = itertools.product(*(itertools.product(seeds, repeat=len(seeds)) for seeds in GAMES[::2]))
    exact = np.array([statistic([np.array(seeds) for seeds in games]) for games in resamples])
    _, low, high = bootstrap.bootstrap(statistic, GAMES[::2], np.random.default_rng(0))
    bounds = np.quantile(exact, [0.01, 0.04, 0.96, 0.99], axis=0)
    assert np.all((bounds[0] <= low) & (low <= bounds[1]) & (bounds[2] <= high) & (high <= bounds[3]))


def test_bootstrap_does_not_resample_games():
    steady = [np.array([1.0, 1.0]), np.array([7.0, 7.0])]
    assert list(bootstrap.bootstrap(bootstrap.mean, steady, np.random.default_rng(0))) == [4, 4, 4]


@pytest.mark.parametrize(
    "estimator",
    [mean_over_tasks, lambda games: bootstrap.bootstrap(bootstrap.mean, games, np.random.default_rng(0))],
)
def test_one_seed_gives_no_interval(estimator):
    value, low, high = estimator([np.array([1.0]), np.array([2.0, 4.0])])
    assert value == 2 and math.isnan(low) and math.isnan(high)


def test_seeds_that_all_tie_give_no_interval():
    assert math.isnan(mean_difference([np.full(3, 0.1)], [np.full(3, 0.7)]).low)


def test_difference_on_one_task_is_welchs():
    first, second = np.array([3.0, 5.0, 10.0]), np.array([1.0, 1.5, 0.0, 2.0])
    welch = stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    assert mean_difference([first], [second]) == pytest.approx((6 - 1.125, *welch))


def test_mean_over_tasks_by_hand():
    # Each task's mean has variance 1, so the average has 1/2, with two degrees of freedom.
    margin = 4.30265 * math.sqrt(0.5)
    estimate = mean_over_tasks([np.array([0.0, 2.0]), np.array([10.0, 12.0])])
    assert estimate == pytest.approx((6, 6 - margin, 6 + margin), abs=1e-4)


def test_the_least_over_tasks_by_hand():
    # With one degree of freedom, t is 12.706 for a tail of 2.5%, and 25.452 for half of that.
    steady, noisy = np.array([2.9, 3.1]), np.array([9.0, 11.0])
    assert least_mean([steady, noisy]) == pytest.approx((3, 10 - 12.706, 3 + 2.5452), abs=1e-3)
    gaps = least_difference([steady, noisy], [np.array([1.0, 1.0]), np.array([9.0, 9.0])])
    assert gaps == pytest.approx((1, 1 - 12.706, 2 + 2.5452), abs=1e-3)


def test_a_task_with_no_interval_leaves_the_least_with_none():
    assert np.isnan(least_mean([np.array([1.0, 2.0]), np.array([5.0])])[1:]).all()
    assert np.isnan(least_mean([np.array([1.0, 2.0]), np.array([5.0, np.nan])])).all()


def test_the_least_of_six_equal_tasks_is_seldom_contradicted_by_chance():
    """Six uncorrected intervals would be wrong 14% of the time."""
    trials = np.random.default_rng(0).normal(size=(200, 6, 3))
    assert np.mean([least_mean(list(games)).high < 0 for games in trials]) < 0.06


def test_with_three_seeds_students_interval_covers_where_the_bootstrap_does_not():
    rng = np.random.default_rng(0)
    trials = [list(rng.normal(size=(2, 3))) for _ in range(200)]

    def coverage(estimates):
        return np.mean([low < 0 < high for _, low, high in estimates])

    assert coverage(map(mean_over_tasks, trials)) > 0.93
    assert coverage(bootstrap.bootstrap(bootstrap.mean, games, rng) for games in trials) < 0.9


def test_moving_average_narrows_towards_the_ends():
    smoothed = moving_average(pd.Series([0, 3, 0, 12, 0, 0, 30]))
    assert smoothed == pytest.approx([0, 1, 3, 3, 8.4, 10, 30])


def test_bands_by_hand():
    rows = pd.DataFrame({"agent": "a", "time": [0, 0, 0, 1, 1, 1, 2], "x": [0, 10, 50, 1, np.nan, 3, 7]})
    nothing, alone = [np.nan] * 3, [7, np.nan, np.nan]
    for quantiles, first in {False: [20, 0, 50], True: [10, 2, 42]}.items():
        curve = band(rows, "x", ["agent"], quantiles=quantiles)
        np.testing.assert_allclose(curve[["line", "low", "high"]], [first, nothing, alone])


def test_values_are_means_over_states_and_scores_means_over_episodes():
    episodes = pd.DataFrame(
        [
            (0, 1, 10, 2, 1),
            (0, 2, 2, 6, 3),
            (0, 9, np.nan, np.nan, 0),
            (5, 4, np.nan, np.nan, 0),
            (9, 0, np.nan, 1, 5),
            (9, 0, 3, 1, 5),
        ],
        columns=["step", "score", "value_estimate", "true_value", "valued_states"],
    )
    expected = [(0, 4, 4, 5, 4), (5, 4, np.nan, np.nan, 0), (9, 0, np.nan, 1, 10)]
    np.testing.assert_allclose(snapshot_means(episodes), expected)


@pytest.mark.parametrize(
    ("expected", "low", "high", "verdict"),
    [
        (above(0), 1, 2, "reproduced"),
        (above(0), -1, 2, "inconclusive"),
        (above(0), -2, -1, "contradicted"),
        (above(0), math.nan, math.nan, "inconclusive"),
        (near(0, 1), -0.5, 1.5, "inconclusive"),
        (near(0, 1), 1.2, 1.5, "contradicted"),
    ],
)
def test_verdicts(expected, low, high, verdict):
    assert Claim("key", "", "", expected, Estimate(1.4, low, high)).verdict == verdict


def test_human_normalized_scores():
    scores = pd.Series([14.6, -20.7, -3.05, 5], index=["pong", "pong", "pong", "tetris"])
    np.testing.assert_allclose(human_normalized(scores), [1, 0, 0.5, np.nan])


def test_published_tables_give_their_papers_summaries():
    table = published_scores("double_dqn_scores").dropna()
    percent = 100 * table[["dqn", "double_dqn", "double_dqn_tuned"]].apply(human_normalized, yardsticks=table)
    assert list(percent.median()) == pytest.approx([47.5, 88.4, 116.7], abs=0.06)
    assert list(percent.mean()) == pytest.approx([122.0, 273.1, 475.2], abs=0.15)
    medians = published_scores("atari100k_scores").apply(human_normalized).median()
    assert list(medians[["der", "spr"]]) == pytest.approx([0.189, 0.396], abs=0.001)
    assert len(published_scores("human_scores")) == 57


@repeatable
@given(count=st.integers(1, 200), rows=st.integers(1, 8), columns=st.integers(1, 4))
def test_pages_hold_everything_once(count, rows, columns):
    parts = even_parts(range(count), rows * columns, columns)
    assert [item for part in parts for item in part] == list(range(count))
    assert max(map(len, parts)) <= rows * columns
    assert len(parts) == math.ceil(count / (rows * columns))
