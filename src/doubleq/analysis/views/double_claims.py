"""The claims that a second estimator curbs overestimation, on Atari and in continuous control."""

from typing import NamedTuple

from doubleq.analysis.captions import task_noun
from doubleq.analysis.claims import Claim, above
from doubleq.analysis.intervals import least_difference, least_mean, mean_difference, mean_over_tasks
from doubleq.analysis.study import Study
from doubleq.data import published

PAIR = ("dqn", "double_dqn")
SOURCE = "van Hasselt et al. 2016"


class Pair(NamedTuple):
    """An agent with a single estimator, then its counterpart with two."""

    agents: tuple[str, str]
    names: tuple[str, str]
    claim_keys: tuple[str, str]
    source: str


DQN_AND_DOUBLE = Pair(
    PAIR, ("DQN", "Double DQN"), ("dqn_overestimates", "double_less_biased"), f"{SOURCE}, Fig. 3"
)
DDPG_AND_TD3 = Pair(
    ("ddpg", "td3"),
    ("DDPG", "TD3"),
    ("ddpg_overestimates", "td3_less_biased"),
    "Fujimoto et al. 2018, Fig. 1",
)


def bias_claims(study: Study, pair: Pair) -> list[Claim]:
    envs = study.shared_envs(*pair.agents)
    single, double = (study.finals("bias", agent, envs) for agent in pair.agents)
    (first, second), averaged = pair.names, f"mean over {task_noun(study)}s"
    return [
        Claim(
            pair.claim_keys[0],
            f"{first} overestimates (final estimate less true value, {averaged})",
            pair.source,
            above(0),
            mean_over_tasks(single),
        ),
        Claim(
            pair.claim_keys[1],
            f"{second} overestimates less ({first}'s final bias less {second}'s, {averaged})",
            pair.source,
            above(0),
            mean_difference(single, double),
        ),
    ]


def every_task_claims(study: Study) -> list[Claim]:
    """A mean can hide a task that goes the other way. On a single task these would repeat `bias_claims`."""
    envs, noun = study.shared_envs(*PAIR), task_noun(study)
    if len(envs) < 2:
        return []
    single, double = (study.finals("bias", agent, envs) for agent in PAIR)
    return [
        Claim(
            "dqn_overestimates_everywhere",
            f"DQN overestimates on every {noun} (least final bias of the {len(envs)})",
            DQN_AND_DOUBLE.source,
            above(0),
            least_mean(single),
        ),
        Claim(
            "double_less_biased_everywhere",
            f"Double DQN overestimates less on every {noun} (least gap in final bias of the {len(envs)})",
            DQN_AND_DOUBLE.source,
            above(0),
            least_difference(single, double),
        ),
    ]


def score_claim(study: Study) -> Claim:
    envs = study.shared_envs(*PAIR)
    normalized = all(study.games[env] in published("human_scores") for env in envs)
    single, double = (study.finals("normalized" if normalized else "score", agent, envs) for agent in PAIR)
    unit = "human-normalized score" if normalized else "score"
    return Claim(
        "double_scores_higher",
        f"Double DQN scores higher than DQN (gain in final {unit}, mean over {task_noun(study)}s)",
        f"{SOURCE}, Fig. 4",
        above(0),
        mean_difference(double, single),
    )
