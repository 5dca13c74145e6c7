# A first run: 15 minutes on 2 cores. The desk scale's recipe, on a few games and with shorter schedules.
agents:
  dqn:
    atari:
      steps: 24_000
      envs: 8
      snapshots: 8
      encoder: data_efficient
      hidden_sizes: [256]
      optimizer: adam
      learning_rate: 2.5e-4
      optimizer_epsilon: 1.5e-4
      replay_capacity: 100_000
      learning_starts: 1_000
      target_period: 160
      epsilon_final: 0.01
      epsilon_steps: 8_000
      evaluation: {episodes: 2, final_episodes: 8, epsilon: 0.01}
  ppo:
    vector: {steps: 120_000, snapshots: 10, evaluation.episodes: 3}

studies:
  overestimation:
    title: Overestimation on Atari
    agents: [dqn, double_dqn]
    envs: [WizardOfWor, Asterix]
    seeds: 2
    views: [values]

  rainbow:
    title: From DQN to Rainbow
    agents: [dqn, double_dqn, rainbow]
    envs: [WizardOfWor, Asterix]
    seeds: 2
    views: [median, statistics, bias, games]

  locomotion:
    title: Policy gradients on MuJoCo
    agents: [ppo]
    envs: [Hopper-v5, Walker2d-v5]
    seeds: 2
    views: [curves, wall_clock, gaits]
