"""Builds a peer's agent from the settings in our run.json. Runs in the peers' own environment.

Where a peer cannot be made equal:
- SBX's DQN does not clip its gradient, and its PPO has an optimiser each for the actor and the critic.
- SBX's TD3 moves its targets after every update, not only after the actor's, and its actor climbs the
  lesser of both critics.
- Stable-Baselines3's RMSProp has epsilon outside the square root.
- The peers' learning rates and TRPO's bound stay constant, as a run that is ended by a clock has no length.
"""

import importlib
from types import SimpleNamespace
from typing import Any

import ale_py
import gymnasium
import numpy as np
import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.env_util import make_atari_env, make_vec_env
from stable_baselines3.common.noise import NormalActionNoise
from stable_baselines3.common.vec_env import VecEnv, VecFrameStack, VecNormalize

ENDLESS_STEPS = 10**12

Keywords = dict[str, Any]


def make_model(peer: str, record: dict[str, Any]) -> BaseAlgorithm:
    settings, in_jax = SimpleNamespace(**record["settings"]), peer == "SBX"
    env = _environments(record["env"], settings)
    if settings.algorithm == "q_learning":
        name, (keywords, policy) = "DQN", _dqn(settings, in_jax)
    elif settings.algorithm in ("ddpg", "sac"):
        name, (keywords, policy) = record["agent"].upper(), _off_policy(record["agent"], settings, env)
    else:
        name, (keywords, policy) = settings.algorithm.upper(), _on_policy(settings, in_jax)
    library = "sbx" if in_jax else "sb3_contrib" if name == "TRPO" else "stable_baselines3"
    return getattr(importlib.import_module(library), name)(
        "CnnPolicy" if settings.protocol else "MlpPolicy",
        env,
        learning_rate=settings.learning_rate,
        gamma=settings.discount,
        policy_kwargs={"net_arch": settings.hidden_sizes} | _optimizer(settings, in_jax) | policy,
        seed=record["seed"],
        device="cpu",
        **keywords,
    )


def _environments(env_id: str, settings: SimpleNamespace) -> VecEnv:
    if protocol := settings.protocol:
        gymnasium.register_envs(ale_py)
        bare = {
            "frameskip": 1,
            "repeat_action_probability": protocol["sticky_probability"],
            "full_action_space": protocol["full_action_space"],
        }
        wrappers = {
            "noop_max": protocol["max_noops"],
            "frame_skip": protocol["frame_skip"],
            "screen_size": protocol["screen_size"],
            "terminal_on_life_loss": protocol["life_loss_terminal"],
            "clip_reward": protocol["clip_rewards"],
        }
        games = make_atari_env(env_id, settings.envs, env_kwargs=bare, wrapper_kwargs=wrappers)
        return VecFrameStack(games, protocol["frame_stack"])
    env = make_vec_env(env_id, settings.envs)
    observations, rewards = (getattr(settings, f"normalize_{x}", False) for x in ("observations", "rewards"))
    if observations or rewards:
        return VecNormalize(env, norm_obs=observations, norm_reward=rewards, gamma=settings.discount)
    return env


def _optimizer(settings: SimpleNamespace, in_jax: bool) -> Keywords:
    options = {"eps": settings.optimizer_epsilon}
    if settings.optimizer == "adam":
        return {"optimizer_kwargs": options}
    if in_jax:
        raise ValueError("SBX is set up for Adam alone")
    options |= {"alpha": settings.rmsprop_decay, "centered": settings.optimizer == "centered_rmsprop"}
    return {"optimizer_class": torch.optim.RMSprop, "optimizer_kwargs": options}


def _on_policy(settings: SimpleNamespace, in_jax: bool) -> tuple[Keywords, Keywords]:
    """The algorithm's keywords and the policy's."""
    batch_size = settings.batch_size or settings.envs * settings.rollout_steps
    keywords = {
        "n_steps": settings.rollout_steps,
        "gae_lambda": settings.gae_lambda,
        "normalize_advantage": settings.normalize_advantages,
    }
    if settings.algorithm == "trpo":
        keywords |= {
            "batch_size": batch_size,
            "n_critic_updates": settings.epochs,
            "target_kl": settings.max_kl,
            "cg_max_steps": settings.conjugate_gradient_steps,
            "cg_damping": settings.damping,
            "line_search_max_iter": settings.line_search_steps,
            "line_search_shrinking_factor": settings.line_search_shrink,
        }
    else:
        keywords |= {
            "ent_coef": settings.entropy_weight,
            "vf_coef": settings.value_weight,
            "max_grad_norm": settings.max_gradient_norm,
        }
    if settings.algorithm == "ppo":
        keywords |= {"batch_size": batch_size, "n_epochs": settings.epochs, "clip_range": settings.clip_range}
    if in_jax:
        activation = getattr(importlib.import_module("jax.nn"), settings.activation)
    else:
        activation = {"tanh": torch.nn.Tanh, "relu": torch.nn.ReLU}[settings.activation]
    return keywords, {"activation_fn": activation, "log_std_init": settings.initial_log_std}


def _replay(settings: SimpleNamespace) -> Keywords:
    updates_per_round = settings.envs * settings.updates_per_step
    return {
        "buffer_size": settings.replay_capacity,
        "learning_starts": settings.learning_starts,
        "batch_size": settings.batch_size,
        "n_steps": settings.n_step,
        "train_freq": max(1, round(1 / updates_per_round)),
        "gradient_steps": max(1, round(updates_per_round)),
    }


def _off_policy(agent: str, settings: SimpleNamespace, env: VecEnv) -> tuple[Keywords, Keywords]:
    keywords, actions = _replay(settings) | {"tau": settings.target_rate}, env.action_space.shape[0]
    if agent == "sac":
        keywords["ent_coef"] = f"auto_{settings.initial_temperature}"
        keywords["target_entropy"] = settings.target_entropy * actions
    else:
        noise = np.full(actions, settings.exploration_noise)
        keywords["action_noise"] = NormalActionNoise(np.zeros(actions), noise)
    if agent == "td3":
        keywords |= {
            "policy_delay": settings.policy_delay,
            "target_policy_noise": settings.target_noise,
            "target_noise_clip": settings.max_target_noise,
        }
    return keywords, {"n_critics": settings.critics}


def _dqn(settings: SimpleNamespace, in_jax: bool) -> tuple[Keywords, Keywords]:
    """With `CnnPolicy`, both peers have the Nature network."""
    keywords = _replay(settings) | {
        "target_update_interval": settings.target_period,
        "exploration_fraction": settings.epsilon_steps / ENDLESS_STEPS,
        "exploration_final_eps": settings.epsilon_final,
    }
    if in_jax:
        return keywords, {}
    keywords["max_grad_norm"] = settings.max_gradient_norm
    if not settings.protocol:
        return keywords, {}
    # Stable-Baselines3 counts the first hidden layer as part of the encoder.
    first, *others = settings.hidden_sizes
    return keywords, {"features_extractor_kwargs": {"features_dim": first}, "net_arch": others}
