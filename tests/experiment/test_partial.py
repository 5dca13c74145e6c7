"""Reports of a part of the plan: the block that `only` names, or what the archive holds."""

import shutil
from pathlib import Path

import pytest
from analysis.synthetic import study, write_records

from doubleq.errors import DoubleqError
from doubleq.experiment.archive import publish
from doubleq.experiment.archive_plan import plan_archive
from doubleq.experiment.config import user_config
from doubleq.experiment.plan import plan
from doubleq.records import RunFolder

ON_POLICY = ["reinforce", "reinforce_baseline", "a2c", "trpo", "ppo"]


def config(**given):
    return user_config({"scale": "desk"} | given, [])


def agents(manifest):
    return {name: {each.run.agent for each in planned.runs} for name, planned in manifest.studies.items()}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def archived(user):
    """Publishes made-up records, and returns their folders in the archive."""
    manifest = plan(user)
    write_records(manifest, Path("results"))
    assert all(publish(planned, user) for planned in manifest.runs.values())
    return [RunFolder(Path(user.archive, folder)) for folder in manifest.runs]


def test_only_plans_one_block_in_the_folders_of_the_whole_scale():
    whole, block = plan(config()), plan(config(only={"locomotion": ON_POLICY}))
    assert agents(block) == {"locomotion": set(ON_POLICY)}
    assert len(block.runs) == 75 and block.evaluations.items() < whole.evaluations.items()
    assert block.exact == whole.exact
    assert set(whole.studies["locomotion"].views) - set(block.studies["locomotion"].views) == {"critics"}
    assert [each.whole for each in block.omitted_studies] == [True, True, True, False]
    assert block.omitted_studies[-1].labels == ("DDPG", "TD3", "SAC") and not whole.omitted_studies
    assert plan(config(only="rainbow")).studies == {"rainbow": whole.studies["rainbow"]}


@pytest.mark.parametrize(
    ("only", "message"),
    [("rainbw", "did you mean 'rainbow'"), ({"locomotion": "dqn"}, "only.locomotion: unknown agent 'dqn'")],
)
@pytest.mark.parametrize("planner", [plan, plan_archive])
def test_only_refuses_what_the_scale_lacks(planner, only, message):
    with pytest.raises(DoubleqError, match=message):
        planner(config(only=only))


def test_only_refuses_a_block_that_no_view_can_show():
    mine = {"agents": ["dqn", "double_dqn"], "envs": ["Pong"], "seeds": 1, "views": ["double_gain"]}
    with pytest.raises(DoubleqError, match="can do without double_dqn"):
        plan(config(studies={"mine": mine}, only={"mine": "dqn"}))


def test_keep_published_trains_just_what_the_archive_lacks_at_these_settings():
    def to_train(**given):
        runs = plan(config(only="overestimation", **given)).runs.values()
        return [each.run for each in runs if not each.published]

    folders = archived(config(only="overestimation"))
    lost = folders[4].read_run()
    shutil.rmtree(folders[4].path)
    assert to_train(keep_published=True) == [lost]
    assert len(to_train()) == len(to_train(keep_published=True, settings={"discount": 0.9})) == 36


def test_an_agent_joins_only_the_studies_in_which_it_has_every_environment_and_seed():
    folders = archived(config(only="overestimation"))
    assert agents(plan_archive(config())) == {"overestimation": {"dqn", "double_dqn"}}
    shutil.rmtree(folders[-1].path)
    manifest = plan_archive(config())
    assert agents(manifest) == {"overestimation": {"dqn"}} and list(manifest.agents) == ["dqn"]
    assert manifest.studies["overestimation"].views == ("values",)


def test_a_study_with_no_view_left_goes_and_a_sweep_goes_whole():
    studies = {
        "pair": study(["ddpg", "td3"], ["Hopper-v5"], 1, ["critics"]),
        "swept": study(["ppo", "trpo"], ["Hopper-v5"], 1, ["curves"], sweep={"discount": [0.5, 0.6]}),
    }
    _, td3, *_, last_variant = archived(config(studies=studies))
    for folder in (td3, last_variant):
        shutil.rmtree(folder.path)
    manifest = plan_archive(config(studies=studies))
    assert agents(manifest) == {"swept": {"ppo-discount-0.5", "ppo-discount-0.6"}}
    assert {point.base for point in manifest.studies["swept"].sweep} == {"ppo"}
    assert [(each.labels, each.whole) for each in manifest.omitted_studies] == [
        (("TD3",), True),
        (("TRPO",), False),
    ]


def test_a_setting_added_later_leaves_a_run_in_and_a_changed_one_takes_it_out():
    for folder in archived(config(only={"atari100k": "spr"})):
        record = folder.read_record()
        del record["settings"]["dropout"], record["settings"]["protocol"]["clip_rewards"]
        folder.write_record(record)
    assert agents(plan_archive(config())) == {"atari100k": {"spr"}}
    with pytest.raises(DoubleqError, match=r"has dropout 0\.0, and this study asks for 0\.5"):
        plan_archive(config(agents={"spr": {"settings": {"dropout": 0.5}}}))


def test_publishing_rounds_training_scores_but_not_whole_ones_and_keeps_one_evaluation():
    user = config(only={"atari100k": "spr"})
    (folder,), (planned,) = archived(user), plan(user).runs.values()
    lines = ["step,score,length", "1000008,-1234.56789,1000", "1000016,1234567.0,9", "1000024,1.234567e-05,9"]
    RunFolder(Path("results", planned.folder)).episodes.write_text("\n".join(lines))
    folder.evaluation("earlier").touch()
    publish(planned, user)
    assert folder.episodes.read_text().split()[1:] == [
        "1000008,-1234.6,1000",
        lines[2],
        "1000024,1.2346e-05,9",
    ]
    assert list(folder.path.glob("evaluations/*")) == [folder.evaluation(planned.evaluation_key)]
