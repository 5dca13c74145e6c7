# For a workstation. `doubleq train` uses these settings unless told otherwise.
agents:
  dqn:  # And all that extend it, so that they differ only in their parts.
    atari:
      steps: 400_000
      envs: 8
      snapshots: 10
      encoder: data_efficient
      hidden_sizes: [256]
      optimizer: adam
      learning_rate: 2.5e-4
      optimizer_epsilon: 1.5e-4
      replay_capacity: 100_000
      learning_starts: 5_000
      target_period: 800  # The paper's period would allow a run this short only 40 backups.
      epsilon_final: 0.01
      epsilon_steps: 50_000
      shared_bias: false
      max_gradient_norm: null
      evaluation: {episodes: 5, final_episodes: 20, epsilon: 0.01}
  double_dqn_tuned:
    atari: {target_period: 2_400, shared_bias: true}
  a2c: &on_policy
    atari:
      steps: 400_000
      snapshots: 10
      encoder: data_efficient
      hidden_sizes: [256]
      evaluation: {episodes: 5, final_episodes: 20}
  ppo: *on_policy
  reinforce: *on_policy
  trpo: *on_policy

studies:
  overestimation:
    title: Overestimation on Atari
    agents: [dqn, double_dqn]
    envs: [Alien, SpaceInvaders, TimePilot, Zaxxon, WizardOfWor, Asterix]
    seeds: 3
    views: [values, double_gain]

  rainbow:
    title: From DQN to Rainbow
    agents: [dqn]
    envs: [Alien, Asterix, Breakout, Pong, Qbert]
    # Three seeds for all would put the scale at 74 core-hours. The claim's two agents keep them, as its
    # interval is about twice as wide with two. This was decided before any score of the study was seen.
    seeds: 3
    also:
      - {agents: [double_dqn, prioritized, dueling, c51, noisy, a2c], seeds: 2}
      - {agents: [rainbow]}
    views: [median, statistics, bias, games]

  atari100k:
    title: Atari 100k
    agents: [der]
    envs: [
      Alien, Amidar, Assault, Asterix, BankHeist, BattleZone, Boxing, Breakout, ChopperCommand,
      CrazyClimber, DemonAttack, Freeway, Frostbite, Gopher, Hero, Jamesbond, Kangaroo, Krull,
      KungFuMaster, MsPacman, Pong, PrivateEye, Qbert, RoadRunner, Seaquest, UpNDown]
    seeds: 1
    also:
      - {agents: [drq, spr], envs: [Boxing]}
    views: [atari100k, games]

  locomotion:
    title: Policy gradients on MuJoCo
    agents: [reinforce, reinforce_baseline, a2c, trpo, ppo]
    envs: [Hopper-v5, Walker2d-v5, HalfCheetah-v5]
    seeds: 5
    also:
      - {agents: [ddpg, td3, sac], envs: [Hopper-v5, Walker2d-v5], seeds: 3}
    views: [curves, benchmark, wall_clock, critics, gaits]
