"""The typed settings of one run. docs/configuration.md explains each."""

import math
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue, model_validator


def _as_number(value: Any) -> Any:
    """Lets `1e6` count as a whole number even where it arrives as text, and keeps `true` from being 1."""
    if isinstance(value, bool):
        raise ValueError("Input should be a number")
    if isinstance(value, str) and not value.isdigit():
        try:
            return float(value)
        except ValueError:
            pass
    return value


Whole = Annotated[int, Field(ge=0, le=10**12), BeforeValidator(_as_number)]
Count = Annotated[Whole, Field(ge=1)]
Size = Annotated[Count, Field(le=65_536)]
NonNegative = Annotated[float, Field(ge=0), BeforeValidator(_as_number)]
Positive = Annotated[NonNegative, Field(gt=0)]
Fraction = Annotated[NonNegative, Field(le=1)]


class Schema(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class AtariProtocol(Schema):
    frame_skip: Annotated[Count, Field(le=60)] = 4
    frame_stack: Annotated[Count, Field(le=32)] = 4
    screen_size: Annotated[Count, Field(ge=36, le=210)] = 84
    max_noops: Annotated[Whole, Field(le=1000)] = 30
    max_frames: Annotated[Count, Field(ge=60)] = 108_000
    sticky_probability: Annotated[Fraction, Field(lt=1)] = 0.0
    full_action_space: bool = False
    clip_rewards: bool = True
    life_loss_terminal: bool = True


class Evaluation(Schema):
    episodes: Size = 10
    final_episodes: Size | None = None
    epsilon: Fraction = 0.0
    sample_actions: bool = False


class AgentSettings(Schema):
    """What every algorithm has."""

    action_kinds: ClassVar[tuple[str, ...]] = ("discrete", "continuous")

    algorithm: str
    steps: Count
    envs: Annotated[Count, Field(le=1024)] = 8
    snapshots: Annotated[Count, Field(le=10_000)] = 10
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    compile: bool = True
    protocol: AtariProtocol | None = None
    evaluation: Evaluation = Evaluation()

    discount: Fraction = 0.99
    encoder: Literal["none", "nature", "data_efficient"] = "none"
    hidden_sizes: Annotated[tuple[Size, ...], Field(min_length=1, max_length=32)] = (64, 64)
    optimizer: Literal["adam", "rmsprop", "centered_rmsprop"] = "adam"
    learning_rate: Positive = 3e-4
    optimizer_epsilon: Positive = 1e-8
    rmsprop_decay: Annotated[Fraction, Field(lt=1)] = 0.95
    max_gradient_norm: Positive | None = None

    # A user's own code, as `file.py:Name`, and the keyword arguments that it is called with.
    agent_class: str | None = None
    options: dict[str, JsonValue] = {}
    env_factory: str | None = None
    env_options: dict[str, JsonValue] = {}

    def __hash__(self) -> int:
        return hash(self.model_dump_json())

    @property
    def own_code(self) -> list[str]:
        return [reference for reference in (self.agent_class, self.env_factory) if reference]

    @property
    def first_update(self) -> int:
        """The fewest steps in which anything is learned."""
        return 1

    @model_validator(mode="after")
    def _options_have_a_taker(self) -> Self:
        if self.options and not self.agent_class:
            raise ValueError("options are for an agent with a 'class' of your own")
        return self

    @model_validator(mode="after")
    def _encoder_fits_observations(self) -> Self:
        if self.protocol and self.encoder == "none":
            raise ValueError("Atari needs an encoder: 'nature' or 'data_efficient'")
        if not self.protocol and self.encoder != "none":
            raise ValueError(f"encoder '{self.encoder}' needs Atari's pixels; use 'none'")
        return self


class ReplaySettings(AgentSettings):
    """What the agents that learn from replay share."""

    batch_size: Size = 32
    replay_capacity: Count = 1_000_000
    learning_starts: Whole = 50_000
    updates_per_step: Annotated[Positive, Field(le=64)] = 0.25
    n_step: Annotated[Count, Field(le=1000)] = 1

    @property
    def first_update(self) -> int:
        return self.learning_starts + 1

    @property
    def lookahead(self) -> int:
        return self.n_step

    @model_validator(mode="after")
    def _replay_holds_a_transition(self) -> Self:
        least = self.envs * ((self.protocol.frame_stack if self.protocol else 1) + self.lookahead)
        if self.replay_capacity < least:
            raise ValueError(f"replay_capacity must be at least {least} to hold one whole transition")
        return self


class QLearningSettings(ReplaySettings):
    """DQN, Rainbow's six switches, and the additions of DrQ and SPR."""

    action_kinds = ("discrete",)

    algorithm: Literal["q_learning"] = "q_learning"
    target_period: Whole = 10_000
    epsilon_final: Fraction = 0.1
    epsilon_steps: Count = 1_000_000
    shared_bias: bool = False
    rescale_encoder_gradient: bool = False

    double: bool = False
    prioritized: bool = False
    dueling: bool = False
    distributional: bool = False
    noisy: bool = False

    priority_exponent: Fraction = 0.5
    importance_exponent: Fraction = 0.4
    atoms: Annotated[Count, Field(ge=2, le=1001)] = 51
    value_min: float = -10.0
    value_max: float = 10.0
    noise_scale: Positive = 0.5

    augment: bool = False
    max_shift: Annotated[Whole, Field(le=32)] = 4
    intensity_scale: Fraction = 0.05
    spr_steps: Annotated[Whole, Field(le=32)] = 0
    spr_weight: NonNegative = 2.0
    spr_target_decay: Fraction = 0.0
    dropout: Annotated[Fraction, Field(le=0.99)] = 0.0

    @property
    def lookahead(self) -> int:
        return max(self.n_step, self.spr_steps)

    @model_validator(mode="after")
    def _parts_fit(self) -> Self:
        if not self.protocol and (self.augment or self.spr_steps or self.dropout):
            raise ValueError("augment, spr_steps and dropout need Atari's pixels")
        if self.shared_bias and self.distributional:
            raise ValueError("shared_bias is for scalar values; a softmax would cancel it")
        if self.evaluation.sample_actions:
            raise ValueError(
                "evaluation.sample_actions is for policy-gradient agents; use evaluation.epsilon"
            )
        if self.value_min >= self.value_max:
            raise ValueError("value_min must be below value_max")
        return self


class OffPolicySettings(ReplaySettings):
    """What DDPG, TD3 and SAC share. Noise is on a scale where the actions' bounds are -1 and 1."""

    action_kinds = ("continuous",)

    critics: Annotated[Count, Field(le=32)] = 2
    target_rate: Annotated[Positive, Field(le=1)] = 0.005

    @model_validator(mode="after")
    def _evaluation_fits(self) -> Self:
        _refuse_epsilon(self.evaluation)
        return self


class DDPGSettings(OffPolicySettings):
    algorithm: Literal["ddpg"] = "ddpg"
    exploration_noise: NonNegative = 0.1
    critics: Annotated[Count, Field(le=32)] = 1
    policy_delay: Size = 1
    target_noise: NonNegative = 0.0
    max_target_noise: NonNegative = 0.5


class SACSettings(OffPolicySettings):
    algorithm: Literal["sac"] = "sac"
    initial_temperature: Positive = 1.0
    temperature_rate: Positive = 3e-4
    # For each dimension of the action. Nothing on [-1, 1] has more entropy than the uniform density's log 2.
    target_entropy: Annotated[float, Field(lt=math.log(2)), BeforeValidator(_as_number)] = -1.0

    @model_validator(mode="after")
    def _one_step(self) -> Self:
        if self.n_step != 1:
            raise ValueError("SAC needs n_step 1: a longer sum would leave out the entropy along the way")
        return self


def _refuse_epsilon(evaluation: Evaluation) -> None:
    if evaluation.epsilon:
        raise ValueError("evaluation.epsilon is for value-based agents; use evaluation.sample_actions")


class OnPolicySettings(AgentSettings):
    """What the agents that learn from a fresh rollout share."""

    rollout_steps: Size = 256
    epochs: Annotated[Count, Field(le=1000)] = 1
    batch_size: Size | None = None  # None is the whole rollout.
    gae_lambda: Fraction = 0.95
    value_weight: NonNegative = 0.5
    entropy_weight: NonNegative = 0.0
    anneal_learning_rate: bool = True
    activation: Literal["tanh", "relu"] = "tanh"
    shared_network: bool = False
    initial_log_std: float = 0.0
    normalize_observations: bool = True
    normalize_rewards: bool = True
    normalize_advantages: bool = True

    @property
    def has_critic(self) -> bool:
        return True

    @property
    def first_update(self) -> int:
        return self.envs * self.rollout_steps

    @model_validator(mode="after")
    def _batches_fit(self) -> Self:
        rollout = self.envs * self.rollout_steps
        if self.batch_size and rollout % self.batch_size:
            raise ValueError(f"batch_size {self.batch_size} must divide envs x rollout_steps = {rollout}")
        if self.normalize_advantages and (self.batch_size or rollout) < 2:
            raise ValueError("normalize_advantages needs a batch_size of 2 or more")
        _refuse_epsilon(self.evaluation)
        if self.protocol and self.normalize_observations:
            raise ValueError("normalize_observations is for vectors, not Atari's pixels")
        return self


class PPOSettings(OnPolicySettings):
    algorithm: Literal["ppo"] = "ppo"
    clip_range: Positive = 0.2
    anneal_clip_range: bool = False


class A2CSettings(OnPolicySettings):
    algorithm: Literal["a2c"] = "a2c"

    @model_validator(mode="after")
    def _one_update_a_rollout(self) -> Self:
        if self.epochs != 1 or self.batch_size:
            raise ValueError("A2C takes one step on the whole rollout: it has no epochs or batch_size")
        return self


class ReinforceSettings(OnPolicySettings):
    algorithm: Literal["reinforce"] = "reinforce"
    baseline: bool = False
    gae_lambda: Fraction = 1.0
    normalize_advantages: bool = False

    @property
    def has_critic(self) -> bool:
        return self.baseline

    @model_validator(mode="after")
    def _is_monte_carlo(self) -> Self:
        if self.epochs != 1 or self.gae_lambda != 1:
            raise ValueError("REINFORCE uses each whole return once: epochs and gae_lambda must be 1")
        if self.normalize_advantages and not self.baseline:
            raise ValueError("normalize_advantages subtracts a mean, which is a baseline; set baseline too")
        return self


class TRPOSettings(OnPolicySettings):
    """The optimiser, `epochs` and `batch_size` are the critic's."""

    algorithm: Literal["trpo"] = "trpo"
    precision: Literal["auto", "bf16", "fp32"] = "fp32"
    max_kl: Positive = 0.01
    anneal_max_kl: bool = False
    damping: Positive = 0.1
    conjugate_gradient_steps: Annotated[Count, Field(le=1000)] = 10
    line_search_steps: Annotated[Count, Field(le=100)] = 10
    line_search_shrink: Annotated[Positive, Field(lt=1)] = 0.8

    @model_validator(mode="after")
    def _only_the_trust_region_moves_the_policy(self) -> Self:
        if self.shared_network:
            raise ValueError("TRPO cannot have a shared_network: the critic's steps would break its KL bound")
        if self.precision != "fp32":
            raise ValueError("TRPO needs precision fp32: conjugate gradients fail on rounded products")
        return self


class OwnSettings(AgentSettings):
    """For a user's class that extends no preset."""

    algorithm: Literal["own"] = "own"

    @model_validator(mode="after")
    def _has_a_class(self) -> Self:
        if not self.agent_class:
            raise ValueError("the algorithm 'own' needs a 'class'")
        return self


Settings = (
    QLearningSettings
    | ReinforceSettings
    | A2CSettings
    | TRPOSettings
    | PPOSettings
    | DDPGSettings
    | SACSettings
    | OwnSettings
)
ALGORITHMS: dict[str, type[Settings]] = {
    schema.model_fields["algorithm"].default: schema for schema in get_args(Settings)
}


class Run(Schema):
    """One agent on one environment with one seed."""

    agent: str
    env: str
    seed: Whole
    settings: Annotated[Settings, Field(discriminator="algorithm")]

    def training(self) -> dict[str, Any]:
        """All that describes the training, as opposed to its evaluation."""
        names = {"agent": self.agent, "env": self.env, "seed": self.seed}
        return names | self.settings.model_dump(exclude={"evaluation"})

    def __str__(self) -> str:
        return f"{self.agent} {self.env} seed {self.seed}"
