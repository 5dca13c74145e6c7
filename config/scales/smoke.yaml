# Every rule once, for tests. The numbers mean nothing.
settings: {compile: false, snapshots: 2, evaluation: {episodes: 2, final_episodes: null}}

agents:
  dqn:
    settings: {steps: 400, envs: 2, hidden_sizes: [32], batch_size: 8, learning_starts: 200, target_period: 40}
    atari: {encoder: data_efficient, replay_capacity: 1_000, epsilon_steps: 100, protocol.max_frames: 400}
  der:
    settings: {steps: 100, hidden_sizes: [32], batch_size: 8, learning_starts: 80, replay_capacity: 1_000}
    atari: {protocol.max_frames: 400}
  a2c:
    settings: {steps: 400, envs: 2}
    atari: &small {encoder: data_efficient, hidden_sizes: [32], protocol.max_frames: 400}
  ppo:
    settings: {steps: 512, envs: 2, rollout_steps: 64, epochs: 2, batch_size: 32}
    atari: *small
  reinforce:
    settings: {steps: 512, envs: 2, rollout_steps: 32}
    atari: *small
  trpo:
    settings: {steps: 512, envs: 2, rollout_steps: 64, epochs: 2, batch_size: 32}
    atari: *small
  ddpg: &off_policy
    settings: {steps: 200, hidden_sizes: [32], batch_size: 8, learning_starts: 100}
  sac: *off_policy

studies:
  overestimation:
    title: Overestimation on Atari
    agents: [dqn, double_dqn]
    envs: [Asterix]
    seeds: 2
    views: [values, double_gain]

  rainbow:
    title: From DQN to Rainbow
    agents: [dqn, rainbow]
    envs: [Asterix]
    seeds: 2
    views: [median, statistics, bias, games]

  atari100k:
    title: Atari 100k
    agents: [spr]
    envs: [Boxing]
    seeds: 1
    views: [atari100k]

  locomotion:
    title: Policy gradients on MuJoCo
    agents: [ppo]
    envs: [Hopper-v5, Walker2d-v5]
    seeds: 1
    views: [curves, benchmark, gaits]
