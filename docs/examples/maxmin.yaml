agents:
  maxmin:
    class: docs/examples/maxmin.py:MaxminDQN
    extends: dqn
    label: Maxmin DQN
    settings: {options: {ensemble: 2}}

studies:
  maxmin:
    title: Maxmin DQN on CartPole
    agents: [dqn, maxmin]
    envs: [CartPole-v1]
    seeds: 3
    views: [curves, values]
