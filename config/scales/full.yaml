# The papers' own settings, games and 200M frames. For a cluster.
studies:
  overestimation:
    title: Overestimation on Atari
    agents: [dqn, double_dqn]
    envs: [Alien, SpaceInvaders, TimePilot, Zaxxon, WizardOfWor, Asterix]
    seeds: 6
    views: [values]

  rainbow:
    title: From DQN to Rainbow
    agents: [dqn, double_dqn, double_dqn_tuned, prioritized, dueling, c51, noisy, a2c, rainbow]
    envs: &atari57 [
      Alien, Amidar, Assault, Asterix, Asteroids, Atlantis, BankHeist, BattleZone, BeamRider, Berzerk,
      Bowling, Boxing, Breakout, Centipede, ChopperCommand, CrazyClimber, Defender, DemonAttack,
      DoubleDunk, Enduro, FishingDerby, Freeway, Frostbite, Gopher, Gravitar, Hero, IceHockey,
      Jamesbond, Kangaroo, Krull, KungFuMaster, MontezumaRevenge, MsPacman, NameThisGame, Phoenix,
      Pitfall, Pong, PrivateEye, Qbert, Riverraid, RoadRunner, Robotank, Seaquest, Skiing, Solaris,
      SpaceInvaders, StarGunner, Surround, Tennis, TimePilot, Tutankham, UpNDown, Venture, VideoPinball,
      WizardOfWor, YarsRevenge, Zaxxon]
    seeds: 3
    views: [median, statistics, double_gain, bias, games]

  ablations:
    title: Rainbow with one part left out
    agents: [
      dqn, rainbow, rainbow_no_double, rainbow_no_prioritized, rainbow_no_dueling, rainbow_no_n_step,
      rainbow_no_distributional, rainbow_no_noisy]
    envs: *atari57
    seeds: 3
    views: [ablations, games]

  atari100k:
    title: Atari 100k
    agents: [der, drq, spr, spr_no_augmentation]
    envs: [
      Alien, Amidar, Assault, Asterix, BankHeist, BattleZone, Boxing, Breakout, ChopperCommand,
      CrazyClimber, DemonAttack, Freeway, Frostbite, Gopher, Hero, Jamesbond, Kangaroo, Krull,
      KungFuMaster, MsPacman, Pong, PrivateEye, Qbert, RoadRunner, Seaquest, UpNDown]
    seeds: 10
    views: [atari100k, statistics, games]

  locomotion:
    title: Policy gradients on MuJoCo
    agents: [reinforce, reinforce_baseline, a2c, trpo, ppo, ddpg, td3, sac]
    envs: [Hopper-v5, Walker2d-v5, HalfCheetah-v5, Ant-v5]
    seeds: 10
    views: [curves, benchmark, wall_clock, critics, gaits]
