"""`snakemake published`, from an archive as git would hand it out."""

import os
import re
import shutil
import time
from pathlib import Path

import pandas as pd
import pytest
from analysis.synthetic import write_records
from support import command
from workflow.projects import ROOT, SNAKEMAKE, copy_project, edit, first_page, snakemake

from doubleq.cli import jobs
from doubleq.cli.main import main
from doubleq.cli.options import given_config
from doubleq.experiment.plan import plan

ARCHIVE = Path("results/published")
MOST_BYTES = 20 * 10**6
CONFIG = """
scale: smoke
exact: [estimators, double_cost]
studies:
  walk: {title: Walking, agents: [ppo, ddpg, td3], envs: [Hopper-v5], seeds: 2, views: [curves, critics]}
  play: {title: Playing, agents: [dqn], envs: [Pong], seeds: 1}
"""
PUBLISHED = ["published", "--configfile", "mine.yaml"]


def git(project, *arguments):
    result = command("git", "-c", "user.name=A", "-c", "user.email=a@example.com", *arguments, cwd=project)
    assert result.returncode == 0, result.stderr
    return result.stdout


def products(project):
    paths = [project / ARCHIVE / "report.pdf", *project.glob(f"{ARCHIVE}/[tfp]*/*")]
    return {path.relative_to(project): path.read_bytes() for path in paths}


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    """It lacks one seed of TD3, all of DQN, and one exact experiment."""
    project = copy_project(tmp_path_factory.mktemp("first") / "project")
    (project / "mine.yaml").write_text(CONFIG)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(project)
        manifest = plan(given_config(Path("mine.yaml"), ["only=walk"]))
        write_records(manifest, Path("results"))
        shutil.rmtree(Path("results", manifest.studies["walk"].runs[-1].folder))
        jobs.run("exact", ["smoke", f"results/{manifest.exact['double_cost']}"])
        Path("results", manifest.exact["double_cost"], "done").touch()
        main(["publish", "--configfile", "mine.yaml"])
    assert f"The report is {ARCHIVE}/report.pdf" in snakemake(project, *PUBLISHED)
    git(project, "init")
    git(project, "add", ".")
    git(project, "commit", "--message", "Publish")
    return project


def test_the_report_has_only_whole_agents_and_names_the_rest(committed):
    page = first_page(committed / ARCHIVE / "report.pdf")
    for words in (
        "not yet in the archive",
        "Walking: TD3.",
        "Playing (the whole study): DQN.",
        "estimators.",
    ):
        assert words.replace(" ", "") in page.replace(" ", "")
    tables = committed / ARCHIVE / "tables"
    assert set(pd.read_csv(tables / "scores.csv")["agent"]) == {"ppo", "ddpg"}
    assert "DDPG" not in (tables / "claims.csv").read_text()
    assert [path.name for path in (committed / ARCHIVE / "figures").iterdir()] == ["walk-curves.pdf"]


def test_git_keeps_the_records_the_pdf_and_the_previews_alone(committed):
    tracked = [Path(name) for name in git(committed, "ls-files", "results").splitlines()]
    kept = {path.relative_to(ARCHIVE).parts[0] for path in tracked}
    assert kept == {"runs", "exact", "report.pdf", "previews"}
    assert ARCHIVE / "previews/walk.png" in tracked


def test_a_clone_rebuilds_the_same_bytes_after_a_refactor_and_with_no_compiler(committed, tmp_path):
    git(tmp_path, "clone", committed, clone := tmp_path / "a clone")
    edit(clone / "src/doubleq/maths/losses.py", "1 + clip_range", "clip_range + 1")
    (pdf := clone / ARCHIVE / "report.pdf").write_text("stale")
    os.utime(pdf, (time.time() + 3600,) * 2)
    snakemake(clone, *PUBLISHED, CXX="false", TZ="Pacific/Kiritimati")
    assert products(clone) == products(committed)
    assert [path.name for path in (clone / "results").iterdir()] == ["published"]


def test_an_empty_archive_is_refused_in_one_line_and_no_other_scale_is_planned(tmp_path):
    of_desk_alone = ["--config", "only=atari100k"]
    result = command(*SNAKEMAKE, "-s", ROOT / "Snakefile", "published", *of_desk_alone, cwd=tmp_path)
    assert result.returncode != 0 and not (tmp_path / "results").exists()
    assert result.stderr.splitlines()[-1].startswith(f"doubleq: {ARCHIVE} has no agent with all its runs")


def test_the_projects_own_archive_is_small_has_todays_settings_and_builds(tmp_path):
    for records in (ROOT / ARCHIVE).glob("[re]*/"):
        shutil.copytree(records, tmp_path / ARCHIVE / records.name)
    assert sum(path.stat().st_size for path in tmp_path.rglob("*") if path.is_file()) < MOST_BYTES
    assert "left out:" not in snakemake(tmp_path, "-s", ROOT / "Snakefile", "published")
    assert "Scale: desk" in first_page(tmp_path / ARCHIVE / "report.pdf")
    shown = re.findall(rf"\(({ARCHIVE}/previews/.*?)\)", (ROOT / "README.md").read_text())
    assert shown and all((tmp_path / preview).exists() for preview in shown)
