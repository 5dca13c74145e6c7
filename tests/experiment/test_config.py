import pytest

from doubleq.cli.main import main
from doubleq.cli.options import given_config
from doubleq.errors import DoubleqError
from doubleq.experiment.config import Config, read_config, typed_config, user_config
from doubleq.experiment.plan import plan


def study(**changes):
    return {"studies": {"mine": {"agents": ["dqn"], "envs": ["CartPole-v1"], "seeds": 1} | changes}}


def planned(config):
    return list(plan(user_config(config, [])).runs.values())


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"scael": "smoke"}, "unknown key 'scael'; did you mean 'scale'?"),
        ({"scale": "smok"}, "scale: unknown value 'smok'; did you mean 'smoke'?"),
        (study(seed=3), "studies.mine: unknown key 'seed'; did you mean 'seeds'?"),
        (study(also=[{"env": "Pong"}]), "also.0: unknown key 'env'; did you mean 'envs'?"),
        (study(agents=["rainbw"]), "unknown agent 'rainbw'; did you mean 'rainbow'?"),
        ({"agents": {"dqnn": {"settings": {}}}}, "unknown agent 'dqnn'; did you mean 'dqn'?"),
        (study(envs=["Hoper-v5"]), "unknown environment 'Hoper-v5'; did you mean 'Hopper-v5'?"),
        (study(envs=["ALE/Pnog-v5"]), "did you mean 'ALE/Pong-v5'?"),
        (study(envs=["Hopper"]), "did you mean 'Hopper-v5'?"),
        (study(envs=["Hopper-v5"]), "dqn needs discrete actions; these fit: a2c, ppo, reinforce"),
        (study(envs=["Hopper-v3"]), "cannot build Hopper-v3"),
        (study(agents=["spr"]), "need Atari's pixels"),
        (study(settings={"learning_rat": 1}), "unknown key 'learning_rat'; did you mean 'learning_rate'?"),
        (
            study(settings={"evaluation.episods": 1}),
            "evaluation: unknown key 'episods'; did you mean 'episodes'?",
        ),
        (study(settings={"optimizer": "adan"}), "did you mean 'adam'?"),
        (study(settings={"discount": 1.5}), "discount: Input should be less than or equal to 1 (got 1.5)"),
        (study(settings={"learning_rate": "nan"}), "finite"),
        (study(settings={"batch_size": True}), "batch_size: Input should be a number"),
        (study(settings={"replay_capacity": 3}), "replay_capacity must be at least 16"),
        (study(settings={"protocol.frame_skip": 2}), "'protocol' is for Atari"),
        (study(agents=["ppo"], settings={"batch_size": 100}), "must divide"),
        (study(steps=2.5), "steps: Input should be a valid integer"),
        (study(steps=0), "steps: Input should be greater than or equal to 1"),
        (study(seeds=[1, 2, 1]), "1 is listed twice"),
        (study(seeds=10**9), "a count from 1 to 10000"),
        (study(seeds=10_000, envs=list("abcdefghijk")), "110,000 runs; the limit is 100,000"),
        (study(envs=["Pong", "ALE/Pong-v5"]), "dqn on ALE/Pong-v5 is listed twice"),
        ({"studies": {"a/b": study()["studies"]["mine"]}}, "a name has up to 60 letters"),
        ({"agents": {"a": {"extends": "b"}, "b": {"extends": "a"}}}, "extends itself"),
        ({"exact": ["roulete"]}, "did you mean 'roulette'?"),
        ({"studies": {}}, "nothing to run"),
        ({"only": ["rainbow", {"locomotion": "ppo"}]}, "only: give a list of studies, or a mapping"),
        ({"results": "~no-such-user/results"}, "results: there is no such home folder"),
        (study(envs=["~no-such-user/maze.py:Maze-v0"]), "there is no such home folder"),
        (study(settings={"env_options.sutton_barto_reward": True}), "env_options are for a factory"),
    ],
)
def test_bad_config_gets_one_line_that_names_the_cause(config, message):
    with pytest.raises(DoubleqError) as error:
        planned(config)
    assert message in str(error.value)
    assert "\n" not in str(error.value)


def test_an_environments_option_that_a_sweep_misspells_is_named(tmp_path):
    (tmp_path / "pole.py").write_text(
        "import gymnasium\ndef make(size=1): return gymnasium.make('CartPole-v1')"
    )
    environments = {"environments": {"pole": {"factory": f"{tmp_path}/pole.py:make"}}}
    assert len(planned(environments | study(envs="pole", sweep={"env_options.size": [1, 2]}))) == 2
    with pytest.raises(DoubleqError, match="unknown option 'sise'; did you mean 'size'"):
        planned(environments | study(envs="pole", sweep={"env_options.sise": [1, 2]}))


def test_a_studys_options_reach_the_environment_in_its_own_types(tmp_path):
    (tmp_path / "windy.py").write_text(
        "import gymnasium\ndef make(wind=True): return gymnasium.make('CartPole-v1')"
    )
    environments = {"environments": {"pole": {"factory": f"{tmp_path}/windy.py:make"}}}
    (run,) = planned(environments | study(envs="pole", settings={"env_options.wind": "off"}))
    assert run.run.settings.env_options == {"wind": False}


def test_spellings_of_one_run_give_one_folder():
    clean = study(
        envs=["ALE/SpaceInvaders-v5"], steps=1_000_000, settings={"learning_rate": 0.0001, "double": False}
    )
    typed = study(
        agents="dqn",
        envs="space_invaders",
        seeds=["0"],
        steps="1e6",
        settings={"learning_rate": "1e-4", "double": "false"},
    )
    assert planned(typed) == planned(clean)


def test_a_file_saved_on_windows_reads_the_same_and_a_repeated_key_is_an_error(tmp_path):
    text = "settings:\n  steps: 1_000\n  learning_rate: 1e-4\n"
    (tmp_path / "windows.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert read_config(tmp_path / "windows.yaml").settings == {"steps": 1000, "learning_rate": 0.0001}
    (tmp_path / "twice.yaml").write_text(text + "  steps: 5\n")
    with pytest.raises(DoubleqError, match=r'twice\.yaml, line 4: found duplicate key "steps"$'):
        user_config({}, [tmp_path / "twice.yaml"])


def as_snakemake_reads(file, assignments):
    return typed_config(assignments, [file])


@pytest.mark.parametrize("read", [as_snakemake_reads, given_config])
@pytest.mark.parametrize("in_file", [True, False], ids=["in a file", "after --config"])
def test_config_as_people_type_it_gives_the_runs_of_a_clean_file(read, in_file, tmp_path):
    typed = {
        "wandb": "off",
        "keep_finished": "no",
        "agents": "{on: {extends: dqn, label: no}}",
        "settings": '{learning_rate: 1e-4, replay_capacity: 1_000_000, double: "false", n_step: 010}',
        "studies": "{s: {agents: on, envs: pong, seeds: [010], steps: 1e6, settings: {noisy: on}}}",
    }
    lines = [f"{key}: {value}" for key, value in typed.items() if in_file]
    (file := tmp_path / "typed.yaml").write_text(
        "\n".join(["scale: desk", *lines]), "utf-8-sig", newline="\r\n"
    )
    user = read(file, [f"{key}={value}" for key, value in typed.items() if not in_file])
    clean = Config(
        scale="desk",
        agents={"on": {"extends": "dqn", "label": "no"}},
        settings={"learning_rate": 0.0001, "replay_capacity": 1000000, "noisy": True, "n_step": 10},
        studies={"s": {"agents": ["on"], "envs": ["ALE/Pong-v5"], "seeds": [10], "steps": 1000000}},
    )
    assert (plan(user), user.wandb, user.keep_finished) == (plan(clean), "off", False)


@pytest.mark.parametrize("read", [as_snakemake_reads, given_config])
@pytest.mark.parametrize(
    ("text", "assignments", "message"),
    [
        ("", ["scale=desk", "scale=full"], "scale is set twice"),
        ("", ["settings={n_step: 1, n_step: 2}"], 'duplicate key "n_step"'),
        ("", ["studies={s: {agents: dqn, envs: Pong, seeds: [1, 01]}}"], "1 is listed twice"),
        ("wandb: on", [], "unknown value 'on'; did you mean 'online'?"),
        ("wandb_project: 2024-13-01", [], "month must be in"),
        ("- scale: desk", [], "mine.yaml"),
    ],
)
def test_repeats_and_yamls_traps_get_one_line(read, text, assignments, message, tmp_path):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(DoubleqError, match=r"^.*$") as error:
        read(tmp_path / "mine.yaml", assignments)
    assert message in str(error.value)


def test_the_command_line_adds_to_the_files_and_its_folders_stay_text(tmp_path):
    files = [tmp_path / "first.yaml", tmp_path / "second.yaml"]
    files[0].write_text("studies: {s: {agents: dqn, envs: Pong, seeds: 1}}")
    files[1].write_text("studies: {s: {seeds: 2}}")
    assignments = ["results=run #2", "archive='007'", "studies={s: {sweep: {evaluation.epsilon: [0, 1]}}}"]
    user = typed_config(assignments, files)
    assert (user.results, user.archive, len(plan(user).evaluations)) == ("run #2", "007", 4)


def test_later_layers_win_and_presets_inherit_them():
    agents = {
        "dqn": {"atari": {"batch_size": 7, "n_step": 2, "discount": 0.5}},
        "mine": {"extends": "rainbow", "settings": {"n_step": 5}},
    }
    block = study(agents=["mine"], envs=["Pong"], settings={"discount": 0.6, "atoms": 3})
    (run,) = planned({"scale": "desk", "agents": agents, "settings": {"atoms": 4}} | block)
    settings = run.run.settings
    assert (settings.noisy, settings.encoder, settings.target_period) == (True, "data_efficient", 800)
    assert (settings.batch_size, settings.n_step, settings.discount, settings.atoms) == (7, 5, 0.6, 4)


def test_studies_and_scales_share_equal_runs():
    desk, full = plan(Config(scale="desk")), plan(Config(scale="full"))
    shared = 2 * (3 + 2)  # On Alien and Asterix, DQN's three seeds and two of Double DQN's.
    assert sum(len(each.runs) for each in desk.studies.values()) - len(desk.runs) == shared
    assert any("/der/" in folder for folder in desk.runs.keys() & full.runs.keys())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["dqn", "Pong", "--set", "double"], "KEY=VALUE"),
        (["dqn", "Pong", "--steps", "5", "--set", "steps=6"], "steps is set twice"),
        (["dqn", "Pong", "--seed", "-1"], "seed: Input should be greater than or equal to 0"),
        (["dqn", "Pong", "--scale", "dsk"], "did you mean 'desk'?"),
        (["dqn", "Pong", "--configfile", "absent.yaml"], "absent.yaml"),
    ],
)
def test_the_command_refuses_bad_input_before_it_writes_anything(arguments, message, tmp_path, capsys):
    with pytest.raises(SystemExit, match="1"):
        main(["train", *arguments, "--out", str(tmp_path / "run")])
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "run").exists()
