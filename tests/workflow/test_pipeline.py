"""Snakemake as users run it, on a copy of the project in a folder with a space in its name."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest
from hatchling.builders.wheel import WheelBuilder
from pypdf import PdfReader
from support import DOUBLEQ, command, records, wait_until
from workflow.projects import ROOT, SNAKEMAKE, copy_project, edit, first_page, snakemake

REPORT = "results/smoke/report.pdf"
SMOKE = ["--config", "scale=smoke"]
TOO_LARGE = "studies={s: {agents: dqn, envs: Pong, seeds: 1, steps: 1e10, settings: {replay_capacity: 1e10}}}"


def installed_workspace(destination, monkeypatch):
    """From a wheel whose checkout is gone. The workspace had a profile of its own before `init`."""
    checkout, site = copy_project(destination.with_name("checkout")), destination.with_name("site packages")
    for name in ("published/runs/record.csv", "published/tables/made.csv", "runs/private.csv"):
        (checkout / "results" / name).parent.mkdir(parents=True)
        (checkout / "results" / name).touch()
    (wheel,) = WheelBuilder(str(checkout)).build(directory=str(site), versions=["standard"])
    shutil.unpack_archive(wheel, site, "zip")
    shutil.rmtree(checkout)
    monkeypatch.setenv("PYTHONPATH", str(site))

    (own := destination / "profiles/slurm/config.yaml").parent.mkdir(parents=True)
    own.write_text("jobs: 5")
    assert f"kept {own}" in command(*DOUBLEQ, "init", destination).stderr and own.read_text() == "jobs: 5"
    assert [path.name for path in destination.rglob("*.csv")] == ["record.csv"]
    return destination


def jobs(project, *arguments):
    """What a dry run would do."""
    counts = re.findall(r"^(\w+) +(\d+)$", snakemake(project, "--dry-run", *arguments), re.MULTILINE)
    return {rule: int(count) for rule, count in counts if rule not in ("all", "total")}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = copy_project(tmp_path_factory.mktemp("built") / "my project")
    snakemake(project, *SMOKE)
    return project


@pytest.fixture
def moved(built, tmp_path):
    """A copy of the finished project, elsewhere and without Snakemake's own notes."""
    return shutil.copytree(built, tmp_path / "moved", ignore=shutil.ignore_patterns(".snakemake"))


def test_the_smoke_scale_builds_its_report_and_records(built):
    assert "smoke" in first_page(built / REPORT) and "mean nothing" in first_page(built / REPORT)
    scores = pd.read_csv(built / "results/smoke/tables/scores.csv")
    assert list(scores) == ["study", "agent", "env", "seed", "step", "score"]
    (run,) = built.glob("results/runs/ppo/Hopper-v5/*")
    episodes = pd.read_csv(run / "evaluation.csv").groupby("step").score.mean()
    assert scores[scores.env == "Hopper-v5"].score.tolist() == pytest.approx(episodes.tolist())
    record = json.loads((run / "run.json").read_text())
    assert (record["format_version"], record["threads"], record["device"]) == (1, 1, "cpu")
    assert {"torch", "mujoco", "ale-py"} <= record["versions"].keys()
    assert not list(built.glob("results/**/checkpoint.pt"))


def test_a_run_is_evaluated_before_the_rest_are_trained(tmp_path):
    study = "studies={s: {agents: a2c, envs: CartPole-v1, seeds: 2}}"
    snakemake(ROOT, *SMOKE, study, f"results={tmp_path}", "--until", "evaluate", "--cores", "1")
    markers = sorted(tmp_path.glob("runs/*/*/*/done/*"), key=os.path.getmtime)
    assert [marker.name.partition("-")[0] for marker in markers] == ["train", "evaluate"] * 2


def test_a_second_run_does_nothing(built):
    assert "Nothing to be done" in snakemake(built, *SMOKE)


def test_finished_jobs_can_be_forced_and_a_newer_result_rebuilds_the_report(moved):
    assert jobs(moved, *SMOKE, "--forcerun", "evaluate")["evaluate"] == len(
        list(moved.glob("results/runs/*/*/*"))
    )
    min(moved.glob("results/runs/*/*/*/done/evaluate-*"), key=os.path.getmtime).touch()
    assert jobs(moved, *SMOKE) == {"aggregate": 1, "plot": 1, "report": 1}


def test_a_run_from_the_command_has_the_bytes_of_the_workflows(built, tmp_path):
    command(*DOUBLEQ, "train", "rainbow", "Asterix", "--scale", "smoke", "--seed", "1", "--out", tmp_path)
    command(*DOUBLEQ, "evaluate", tmp_path)
    (run,) = built.glob("results/runs/rainbow/ALE_Asterix-v5/seed1-*")
    assert records(tmp_path) == records(run)


def test_moving_the_folder_and_editing_a_comment_a_plot_or_the_paper_retrains_nothing(moved):
    assert jobs(moved, *SMOKE) == {}
    edit(moved / "src/doubleq/maths/losses.py", "import torch\n", "import torch  # A comment.\n")
    edit(moved / "paper/main.tex", r"\end{document}", "More.\n" + r"\end{document}")
    assert jobs(moved, *SMOKE) == {"report": 1}
    edit(moved / "src/doubleq/analysis/style.py", "#0072B2", "#0072B3")
    assert jobs(moved, *SMOKE) == {"aggregate": 1, "plot": 1, "report": 1}


def test_a_new_seed_trains_only_its_own_runs(moved):
    edit(moved / "config/scales/smoke.yaml", "Walker2d-v5]\n    seeds: 1", "Walker2d-v5]\n    seeds: 2")
    assert jobs(moved, *SMOKE).items() >= {"train": 2, "evaluate": 2, "report": 1}.items()


def test_a_deleted_run_is_trained_again_and_an_earlier_config_gets_its_report_back(moved):
    (run,) = moved.glob("results/runs/ppo/Hopper-v5/*")
    shutil.rmtree(run)
    assert jobs(moved, *SMOKE).items() >= {"train": 1, "report": 1}.items()
    snakemake(moved, *SMOKE, "exact=roulette", "--until", "manifest")
    assert "manifest" in jobs(moved, *SMOKE)


def test_editing_a_loss_retrains_its_runs_unless_the_user_keeps_them(moved):
    edit(moved / "src/doubleq/maths/losses.py", "1 + clip_range", "clip_range + 1")
    assert jobs(moved, *SMOKE)["train"] == 2
    # The two stale runs alone, as the rest of the report is slow to draw again.
    stale = "studies={stale: {agents: ppo, envs: [Hopper-v5, Walker2d-v5], seeds: 1}}"
    assert "training for" not in snakemake(moved, *SMOKE, stale, "keep_finished=true")
    assert "keep_finished" in first_page(moved / REPORT)


def test_the_workflow_passes_snakemakes_lint_and_makes_its_html_report(built, tmp_path):
    snakemake(built, "--lint", *SMOKE)
    snakemake(built, "--report", tmp_path / "report.zip", *SMOKE)
    assert {"report.pdf", "scores.csv"} <= {
        Path(name).name for name in ZipFile(tmp_path / "report.zip").namelist()
    }


def test_uploading_follows_the_report_and_the_wandb_settings(moved):
    """The job itself is replaced by one that records its arguments."""
    edit(moved / "src/doubleq/cli/jobs.py", "_upload(*arguments)", "print(*arguments)")
    offline = [*SMOKE, "wandb=offline"]
    assert re.search(r'manifest-\w+\.json \{.*"mode":"offline"', snakemake(moved, *offline))
    assert '"project":"007"' in snakemake(moved, *offline, "wandb_project=007")
    assert len(list(moved.glob("results/smoke/uploaded-*"))) == 1
    (moved / REPORT).touch()
    assert jobs(moved, *offline, "wandb_project=007") == {"upload": 1}


def test_jobs_that_do_not_fit_in_memory_together_take_turns(tmp_path):
    exact = ["exact=[estimators, double_cost]", f"results={tmp_path}", "--until", "exact", "--cores", "2"]
    output = snakemake(ROOT, *SMOKE, *exact, "--resources", "local_mem_mb=1500")
    assert re.findall(r"Execute (\d) jobs", output) == ["1", "1"]


def test_the_full_scale_plans_every_run_and_writes_nothing(tmp_path):
    planned = jobs(ROOT, "--config", "scale=full", f"results={tmp_path / 'results'}")
    assert planned["train"] == planned["evaluate"] > 57 * 15 * 3
    assert not (tmp_path / "results").exists()


MINE = """
scale: smoke
checkpoint_seconds: 0.05
agents:
  mine: {extends: double_dqn, label: "50% d'été_{x} $1", settings: {learning_rate: 1e-3}}
studies:
  balance: {agents: [mine], envs: [CartPole-v1], seeds: [010], steps: 3e3}
"""


@pytest.mark.parametrize(
    ("kill", "installed"),
    [(os.killpg, False), (os.kill, True)],
    ids=["all its processes, in a checkout", "only snakemake, installed from a wheel"],
)
def test_after_a_hard_kill_the_same_command_finishes_with_the_same_records(
    kill, installed, tmp_path, monkeypatch
):
    project = tmp_path / "project"
    project = installed_workspace(project, monkeypatch) if installed else copy_project(project)
    (project / "mine.yaml").write_text(MINE, encoding="utf-8")
    arguments = ["--configfile", "mine.yaml", "--config", "results=my $results", "settings={dueling: false}"]
    process = subprocess.Popen([*SNAKEMAKE, *arguments], cwd=project, start_new_session=True)
    wait_until(lambda: list(project.glob("my $results/runs/*/*/*/checkpoint.pt")), process)
    kill(process.pid, signal.SIGKILL)
    process.wait()

    assert re.search("resuming from step|already trained", snakemake(project, *arguments))
    assert (project / "my $results/smoke/report.pdf").exists()
    unbroken = [
        "mine",
        "CartPole-v1",
        "--seed",
        10,
        "--steps",
        3000,
        "--configfile",
        "mine.yaml",
        "--out",
        "whole",
    ]
    command(*DOUBLEQ, "train", *unbroken, cwd=project)
    (run,) = project.glob("my $results/runs/*/*/*")
    assert records(project / "whole").items() < records(run).items()


@pytest.mark.parametrize(
    ("option", "environment", "message"),
    [
        ("settings={stpes: 5}", {}, "unknown key 'stpes'; did you mean 'steps'?"),
        (TOO_LARGE, {}, "needs about 71.0 TB of memory"),
        ("keep_finished=false", {"PATH": "bin"}, "TeX"),
    ],
)
def test_bad_config_too_little_memory_and_missing_tex_are_found_before_any_job(
    option, environment, message, tmp_path
):
    if environment and Path(sys.executable).with_name("tectonic").exists():
        pytest.skip("Tectonic is beside Python")
    # Snakemake's SLURM plugin needs this one program.
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/which").symlink_to(shutil.which("which"))
    result = command(
        *SNAKEMAKE, "-s", ROOT / "Snakefile", *SMOKE, "results=r", option, cwd=tmp_path, **environment
    )
    (line,) = (line for line in result.stderr.splitlines() if line.startswith("doubleq:"))
    assert result.returncode != 0 and message in line and "Traceback" not in result.stderr
    assert not (tmp_path / "r").exists()


def test_the_docs_own_agent_is_swept_beside_a_published_baseline_and_mirrored(moved, monkeypatch):
    monkeypatch.setenv("WANDB_BASE_URL", "http://127.0.0.1:9")
    shutil.copytree(ROOT / "docs/examples", moved / "docs/examples")
    assert command(*DOUBLEQ, "publish", *SMOKE, cwd=moved).returncode == 0
    baseline = pd.read_csv(moved / "results/smoke/tables/scores.csv").query("agent == 'dqn' and seed == 0")
    shutil.rmtree(moved / "results/runs")
    study = "agents: maxmin, published: dqn, envs: Asterix, seeds: 1, sweep: {options.ensemble: [1, 2]}"
    options = [*SMOKE, "wandb=offline", f"studies={{maxmin: {{{study}}}}}"]
    snakemake(moved, "--configfile", "docs/examples/maxmin.yaml", *options)

    assert sorted(path.name for path in moved.glob("results/runs/*")) == [
        "maxmin",
        "maxmin-options.ensemble-1",
    ]
    scores = pd.read_csv(moved / "results/smoke/tables/scores.csv")
    assert (
        scores.query("agent == 'dqn'").score.tolist() == baseline.query("study == 'rainbow'").score.tolist()
    )
    text = " ".join(page.extract_text() for page in PdfReader(moved / REPORT).pages)
    assert "Maxmin DQN" in text and "Sensitivity" in text
    assert len(list(moved.glob("results/runs/*/*/*/wandb/offline-run-*"))) == 2 * 2
    assert list(moved.glob("results/smoke/wandb/offline-run-*"))
