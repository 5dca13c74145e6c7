import shutil
import socket
import sys

import pytest
from tracking.written import EVALUATION_ROWS, ONLINE, TRAINING_ROWS, write_evaluation, write_run

from doubleq.cli.options import given_config
from doubleq.cli.upload import upload
from doubleq.errors import DoubleqError
from doubleq.experiment.plan import plan
from doubleq.tracking import upload as uploading
from doubleq.tracking.upload import upload_results, upload_runs

STUDIES = """
scale: smoke
wandb_project: mine
wandb_entity: team
studies:
  first: {agents: ppo, envs: CartPole-v1, seeds: 2}
  second: {agents: ppo, envs: CartPole-v1, seeds: 1}
"""


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """A report, and two planned runs of which one is trained."""
    monkeypatch.chdir(tmp_path)
    (config := tmp_path / "mine.yaml").write_text(STUDIES)
    manifest, results = plan(given_config(config, [])), tmp_path / "results"
    write_run(results / next(iter(manifest.runs)))
    for name in ("tables/scores.csv", "figures/curves.pdf", "report.pdf", "logs/plot.log"):
        (results / "smoke" / name).parent.mkdir(parents=True, exist_ok=True)
        (results / "smoke" / name).write_text(name)
    return config, manifest, results


def test_a_copy_uploaded_later_adds_only_what_is_new(server, tmp_path):
    folder = write_run(tmp_path / "with spaces")
    write_evaluation(folder, "z")
    copy = write_run(shutil.copytree(folder.path, tmp_path / "copy"))
    upload([folder.path], None, [])
    write_evaluation(copy, "a")
    upload([copy.path], None, [])

    (training,) = server.of_type("train")
    assert training.rows == TRAINING_ROWS
    assert training.fields["groupName"] == "dqn ALE/Pong-v5"
    assert training.config["settings"] == {"discount": 0.9}
    axis, every_metric = training.config["_wandb"]["m"][:2]
    assert (axis["1"], every_metric["2"], every_metric["5"]) == ("step", "*", 1)  # Protobuf's field numbers.
    evaluations = {run.config["evaluation_key"]: run.rows for run in server.of_type("evaluate")}
    assert evaluations == {"z": EVALUATION_ROWS, "a": EVALUATION_ROWS}


def test_a_config_s_runs_and_report_go_up_once_and_nothing_else_does(
    server, workspace, tmp_path, monkeypatch
):
    config, manifest, results = workspace
    monkeypatch.setenv("WANDB_NOTES", "private")
    (tmp_path / "config-defaults.yaml").write_text("private: {value: 1}")
    upload([], config, [])
    (training,) = server.of_type("train")
    assert (training.fields["entity"], training.fields["project"]) == ("team", "mine")
    assert (training.fields["tags"], training.config["study"]) == (["first", "second"], "first second")
    assert {version.partition(":")[0]: files for version, files in server.artifacts.items()} == {
        "smoke-tables": {"scores.csv"},
        "smoke-figures": {"curves.pdf"},
        "smoke-report": {"report.pdf"},
    }
    # An artifact's manifest names its files by their local paths, as the docs say.
    sent = b"\n".join(body for _, body in server.requests if b'"storagePolicy"' not in body).decode()
    assert "figures/curves.pdf" in sent  # That file's content.
    unwanted = ["private", str(tmp_path), sys.executable, f'"{socket.gethostname()}"', "output.log"]
    unwanted += ["wandb-metadata", "wandb-events", "requirements.txt", "diff.patch"]
    assert [text for text in unwanted if text in sent] == []

    tracking = given_config(config, ["wandb=online"]).job_options().tracking
    server.requests.clear()
    upload_results(manifest, results, tracking)
    assert server.requests == []

    (results / "smoke" / "report.pdf").write_text("changed")
    config.with_name("other.yaml").write_text(STUDIES.replace("second", "third"))
    upload_results(plan(given_config(config.with_name("other.yaml"), [])), results, tracking)
    assert len(server.artifacts) == 4
    assert (training.rows, training.config["study"]) == (TRAINING_ROWS, "first second third")


@pytest.mark.parametrize(
    ("path", "status", "message"),
    [("graphql", 401, "401"), ("file_stream", 400, "refused some rows"), ("storage", 403, "failed")],
)
def test_a_refusal_is_one_line_and_leaves_no_receipt(server, workspace, path, status, message):
    _, manifest, results = workspace
    server.faults[path] = status
    with pytest.raises(DoubleqError, match=f"^W&B: .*{message}.*$"):
        upload_results(manifest, results, ONLINE)
    assert len(list(results.rglob("*.online"))) == (path == "storage")  # Only the report needs storage.


def test_an_upload_gives_up_on_a_server_that_hangs(server, tmp_path, monkeypatch):
    monkeypatch.setattr(uploading, "PATIENCE_SECONDS", 1.5)
    server.faults["graphql"] = "hang"
    with pytest.raises(DoubleqError, match=r"gave up after waiting 1\.5 s"):
        upload_runs([write_run(tmp_path / "run").path], ONLINE)


def test_nothing_is_sent_unless_every_folder_holds_a_finished_run(server, tmp_path):
    good = write_run(tmp_path / "good").path
    with pytest.raises(DoubleqError, match="holds no run"):
        upload([good, tmp_path / "absent"], None, [])
    with pytest.raises(DoubleqError, match="has not finished"):
        upload([good, write_run(tmp_path / "early", finished=False).path], None, [])
    with pytest.raises(DoubleqError, match="no finished run or report of the smoke scale"):
        upload([], None, ["scale=smoke", f"results={tmp_path}"])
    assert server.requests == []


def test_published_runs_are_not_sent(workspace):
    _, manifest, results = workspace
    shutil.rmtree(results / "smoke")
    study = manifest.studies["second"]
    runs = tuple(planned.model_copy(update={"published": True}) for planned in study.runs)
    borrowed = manifest.model_copy(update={"studies": {"second": study.model_copy(update={"runs": runs})}})
    with pytest.raises(DoubleqError, match="no finished run"):
        upload_results(borrowed, results, ONLINE)
