# Each agent with its paper's settings. Scales and users override them; docs/configuration.md has the order.
agents:
  dqn:  # Mnih et al. 2015
    algorithm: q_learning
    label: DQN
    color: "#D55E00"
    atari:
      steps: 50_000_000
      envs: 1
      snapshots: 50
      encoder: nature
      hidden_sizes: [512]
      batch_size: 32
      updates_per_step: 0.25
      optimizer: centered_rmsprop
      learning_rate: 2.5e-4
      rmsprop_decay: 0.95
      optimizer_epsilon: 9.765625e-6  # The paper's 0.01 is for a loss summed over the batch: divided by 32².
      replay_capacity: 1_000_000
      learning_starts: 50_000
      target_period: 10_000
      epsilon_final: 0.1
      epsilon_steps: 1_000_000
      evaluation: {episodes: 30, final_episodes: 100, epsilon: 0.05}
    vector:  # No paper has these; they are for tasks of CartPole's size.
      steps: 100_000
      hidden_sizes: [128, 128]
      precision: fp32
      batch_size: 64
      updates_per_step: 0.5
      learning_rate: 5e-4
      replay_capacity: 100_000
      learning_starts: 1_000
      target_period: 250
      epsilon_final: 0.05
      epsilon_steps: 10_000
      value_min: -100
      value_max: 100

  double_dqn:  # van Hasselt et al. 2016
    extends: dqn
    label: Double DQN
    color: "#0072B2"
    settings: {double: true}

  double_dqn_tuned:  # van Hasselt et al. 2016
    extends: double_dqn
    label: Double DQN (tuned)
    color: "#332288"
    atari: &tuned {target_period: 30_000, epsilon_final: 0.01, shared_bias: true, evaluation.epsilon: 0.001}

  prioritized:  # Schaul et al. 2016, the proportional variant
    extends: double_dqn
    label: Prioritized Double DQN
    color: "#56B4E9"
    settings: {prioritized: true, priority_exponent: 0.6, importance_exponent: 0.4}
    atari: {<<: *tuned, learning_rate: 6.25e-5, optimizer_epsilon: 6.103515625e-7}  # Epsilon as in DQN Zoo.

  dueling:  # Wang et al. 2016
    extends: double_dqn
    label: Dueling Double DQN
    color: "#009E73"
    settings: {dueling: true, rescale_encoder_gradient: true, max_gradient_norm: 10}
    atari: {<<: *tuned, learning_rate: 6.25e-5, shared_bias: false}

  c51:  # Bellemare et al. 2017
    extends: dqn
    label: Distributional DQN
    color: "#E69F00"
    settings: {distributional: true}
    atari: {optimizer: adam, optimizer_epsilon: 3.125e-4, epsilon_final: 0.01, evaluation.epsilon: 0.001}

  noisy:  # Fortunato et al. 2018
    extends: dqn
    label: Noisy DQN
    color: "#CC79A7"
    settings: {noisy: true}
    atari: {evaluation.epsilon: 0.001}

  rainbow:  # Hessel et al. 2018
    extends: dqn
    label: Rainbow
    color: "#000000"
    settings: {double: true, prioritized: true, dueling: true, n_step: 3, distributional: true, noisy: true}
    atari:
      optimizer: adam
      learning_rate: 6.25e-5
      optimizer_epsilon: 1.5e-4
      learning_starts: 20_000
      target_period: 8_000
      epsilon_final: 0.01  # Used only without noisy nets.
      epsilon_steps: 62_500
      evaluation: {final_episodes: 200, epsilon: 0.001}

  # An ablation has the colour of the agent that adds the same part to DQN.
  rainbow_no_double: {extends: rainbow, label: No double, color: "#0072B2", settings: {double: false}}
  rainbow_no_prioritized: {extends: rainbow, label: No priority, color: "#56B4E9", settings: {prioritized: false}}
  rainbow_no_dueling: {extends: rainbow, label: No dueling, color: "#009E73", settings: {dueling: false}}
  rainbow_no_n_step: {extends: rainbow, label: No multi-step, color: "#882255", settings: {n_step: 1}}
  rainbow_no_distributional:
    {extends: rainbow, label: No distribution, color: "#E69F00", settings: {distributional: false}}
  rainbow_no_noisy: {extends: rainbow, label: No noisy, color: "#CC79A7", settings: {noisy: false}}

  der:  # van Hasselt et al. 2019
    algorithm: q_learning
    label: Data-efficient Rainbow
    color: "#44AA99"
    settings:
      steps: 100_000
      envs: 1
      snapshots: 5
      hidden_sizes: [256]
      batch_size: 32
      updates_per_step: 1
      learning_rate: 1e-4
      optimizer_epsilon: 1.5e-4
      max_gradient_norm: 10
      replay_capacity: 100_000
      learning_starts: 1_600
      target_period: 2_000
      double: true
      prioritized: true
      dueling: true
      n_step: 20
      distributional: true
      noisy: true
      noise_scale: 0.1
      evaluation: {episodes: 5, final_episodes: 100, epsilon: 0.001}
    atari: {encoder: data_efficient}
    vector: {value_min: -100, value_max: 100}

  drq:  # Yarats et al. 2021, with the epsilon of Agarwal et al. 2021
    extends: der
    label: DrQ(ε)
    color: "#999933"
    settings:
      hidden_sizes: [512]
      target_period: 0
      prioritized: false
      n_step: 10
      distributional: false
      noisy: false
      epsilon_final: 0.01
      epsilon_steps: 5_000
      augment: true
    atari: {encoder: nature}

  spr:  # Schwarzer et al. 2021
    extends: der
    label: SPR
    color: "#882255"
    settings:
      updates_per_step: 2
      learning_starts: 2_000
      target_period: 0
      n_step: 10
      noise_scale: 0.5
      augment: true
      rescale_encoder_gradient: true
      spr_steps: 5
      spr_weight: 2
    atari: {encoder: nature}

  spr_no_augmentation:
    extends: spr
    label: SPR, no augmentation
    color: "#CC79A7"
    settings: {augment: false, spr_target_decay: 0.99, dropout: 0.5}

  a2c:  # Mnih et al. 2016, synchronous
    algorithm: a2c
    label: A2C
    color: "#999933"
    settings:
      envs: 16
      rollout_steps: 5
      optimizer: rmsprop
      learning_rate: 7e-4
      rmsprop_decay: 0.99
      optimizer_epsilon: 1e-5
      max_gradient_norm: 0.5
      entropy_weight: 0.01
      normalize_advantages: false
    atari:
      steps: 50_000_000
      snapshots: 50
      encoder: nature
      hidden_sizes: [512]
      activation: relu
      shared_network: true
      gae_lambda: 1
      value_weight: 0.25
      normalize_observations: false
      normalize_rewards: false
      evaluation: {episodes: 30, final_episodes: 100, sample_actions: true}
    vector:
      steps: 1_000_000
      snapshots: 20
      precision: fp32
      rollout_steps: 16
      learning_rate: 2e-3
      optimizer_epsilon: 1e-10
      gae_lambda: 0.92
      entropy_weight: 0
      normalize_advantages: true
      initial_log_std: -0.7

  ppo:  # Schulman et al. 2017
    algorithm: ppo
    label: PPO
    color: "#332288"
    settings: {envs: 8, optimizer_epsilon: 1e-5, max_gradient_norm: 0.5}
    atari:
      steps: 10_000_000
      encoder: nature
      hidden_sizes: [512]
      activation: relu
      shared_network: true
      rollout_steps: 128
      epochs: 3
      batch_size: 256
      learning_rate: 2.5e-4
      clip_range: 0.1
      anneal_clip_range: true
      value_weight: 1
      entropy_weight: 0.01
      normalize_observations: false
      normalize_rewards: false
      evaluation: {episodes: 30, final_episodes: 100, sample_actions: true}
    vector:
      steps: 1_000_000
      snapshots: 20
      hidden_sizes: [64, 64]
      precision: fp32  # Layers this narrow are faster in fp32.
      rollout_steps: 256
      epochs: 10
      batch_size: 128
      learning_rate: 6e-4
      gae_lambda: 0.9
      clip_range: 0.2
      initial_log_std: -0.7

  reinforce:  # Williams 1992
    algorithm: reinforce
    label: REINFORCE
    color: "#CC79A7"
    settings: {envs: 8, rollout_steps: 128, optimizer_epsilon: 1e-5, max_gradient_norm: 0.5}
    atari: &unpublished  # No paper has these; they follow PPO's.
      steps: 10_000_000
      encoder: nature
      hidden_sizes: [512]
      activation: relu
      learning_rate: 2.5e-4
      entropy_weight: 0.01
      normalize_observations: false
      normalize_rewards: false
      evaluation: {episodes: 30, final_episodes: 100, sample_actions: true}
    vector:
      steps: 1_000_000
      snapshots: 20
      precision: fp32
      learning_rate: 1.5e-3
      discount: 0.98  # Shorter returns vary less.
      initial_log_std: -0.5

  reinforce_baseline:  # Sutton and Barto 2018
    extends: reinforce
    label: REINFORCE with baseline
    color: "#882255"
    settings: {baseline: true}

  trpo:  # Schulman et al. 2015
    algorithm: trpo
    label: TRPO
    color: "#56B4E9"
    settings: {envs: 8, rollout_steps: 128, epochs: 5, batch_size: 128, learning_rate: 1e-3}
    atari: *unpublished
    vector:
      steps: 1_000_000
      snapshots: 20
      gae_lambda: 0.92
      max_kl: 0.025
      anneal_max_kl: true  # Steps of one size would keep the policy jumping about to the end.
      initial_log_std: -0.5

  ddpg:  # Lillicrap et al. 2016, with the settings of Tianshou's benchmark
    algorithm: ddpg
    label: DDPG
    color: "#D55E00"
    settings: &off_policy
      steps: 1_000_000
      snapshots: 20
      envs: 1
      hidden_sizes: [256, 256]
      batch_size: 256
      updates_per_step: 1
      learning_rate: 1e-3
      replay_capacity: 1_000_000
      learning_starts: 25_000

  td3:  # Fujimoto et al. 2018
    extends: ddpg
    label: TD3
    color: "#0072B2"
    settings: {learning_rate: 3e-4, critics: 2, policy_delay: 2, target_noise: 0.2, max_target_noise: 0.5}

  sac:  # Haarnoja et al. 2018
    algorithm: sac
    label: SAC
    color: "#009E73"
    settings: {<<: *off_policy, learning_starts: 10_000, initial_temperature: 0.2, target_entropy: -0.5}
