"""What is timed: the papers' settings, changed only where a peer or a short run needs it."""

import sys
from dataclasses import dataclass, replace
from typing import Self

from doubleq.cli.options import parse_assignments
from doubleq.errors import DoubleqError
from doubleq.experiment.config import Config, layers
from doubleq.experiment.environments import identify
from doubleq.experiment.presets import Presets
from doubleq.settings import Run

SCALE = "full"
SB3, SBX = "Stable-Baselines3", "SBX"
PEERS = (SB3, SBX)


@dataclass(frozen=True)
class Workload:
    name: str
    agent: str
    env: str
    assignments: tuple[str, ...] = ()

    def changed(self, *assignments: str) -> Self:
        by_key = {each.partition("=")[0]: each for each in (*self.assignments, *assignments)}
        return replace(self, assignments=tuple(by_key.values()))

    def resolve(self) -> Run:
        """The run that `doubleq train` makes of this."""
        try:
            user = Config(scale=SCALE, settings=parse_assignments(list(self.assignments)))
            settings = Presets(layers(user)).resolve(self.agent, identify(self.env, {}))
        except DoubleqError as error:
            sys.exit(f"{self.name}: {error}")
        return Run(agent=self.agent, env=self.env, seed=0, settings=settings)


@dataclass(frozen=True)
class Group:
    """Timed in one turn. The peers train the first workload, and the others are set against that too."""

    workloads: tuple[Workload, ...]
    peers: tuple[str, ...] = PEERS


def alone(name: str, agent: str, env: str, *assignments: str, peers: tuple[str, ...] = PEERS) -> Group:
    return Group((Workload(name, agent, env, assignments),), peers)


HOPPER, PONG = "Hopper-v5", "ALE/Pong-v5"
# Most of a real run comes after epsilon has fallen, when acting needs the network.
GREEDY = "epsilon_steps=1"
# Stable-Baselines3's DQN uses Adam and always clips its gradient, so ours does too.
PLAIN_DQN = (GREEDY, "optimizer=adam", "optimizer_epsilon=1e-8", "max_gradient_norm=10")
NATURE = (*PLAIN_DQN, "replay_capacity=20000")
PPO_BATCH = "batch_size=64"

PPO = Workload("PPO, Hopper", "ppo", HOPPER, (PPO_BATCH,))
SAC = Workload("SAC, Hopper", "sac", HOPPER)
DQN = Workload("DQN, Pong, Nature network", "dqn", PONG, NATURE)
RAINBOW = Workload("Rainbow, Pong, Nature network", "rainbow", PONG)
DER = Workload("Data-efficient Rainbow (DER), Pong", "der", PONG)

# One of each kind of agent, for the sections that do not time them all.
TYPICAL = (PPO, SAC, DQN)

HEADLINE = (
    Group((PPO,)),
    alone("A2C, Hopper", "a2c", HOPPER, peers=(SB3,)),
    alone("TRPO, Hopper", "trpo", HOPPER, peers=(SB3,)),
    alone("REINFORCE, Hopper", "reinforce", HOPPER, peers=()),
    alone("DDPG, Hopper", "ddpg", HOPPER),
    alone("TD3, Hopper", "td3", HOPPER),
    Group((SAC,)),
    Group((DQN, RAINBOW, DER)),
    alone("DrQ, Pong", "drq", PONG, GREEDY, peers=()),
    alone("SPR, Pong", "spr", PONG, peers=()),
)

WIDE = (
    alone("PPO, Ant", "ppo", "Ant-v5", PPO_BATCH),
    alone("PPO, CartPole", "ppo", "CartPole-v1", PPO_BATCH),
    alone("PPO, Hopper, 1 environment", "ppo", HOPPER, PPO_BATCH, "envs=1", "rollout_steps=2048"),
    alone("A2C, Hopper, 64 environments", "a2c", HOPPER, "envs=64", peers=(SB3,)),
    alone("SAC, Humanoid", "sac", "Humanoid-v5"),
    alone("TD3, Ant, batch 512", "td3", "Ant-v5", "batch_size=512"),
    alone("DQN, CartPole", "dqn", "CartPole-v1", *PLAIN_DQN),
    alone("DQN, Seaquest (18 actions), 8 environments", "dqn", "ALE/Seaquest-v5", *NATURE, "envs=8"),
)
