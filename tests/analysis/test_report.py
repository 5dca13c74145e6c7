"""The PDF, built from synthetic records."""

import re
import shutil
import unicodedata

import numpy as np
import pytest
from analysis.synthetic import edit_evaluation, edit_record, planned, study, write_records
from pypdf import PdfReader

from doubleq.analysis.aggregate import aggregate
from doubleq.analysis.latex import escape, significant
from doubleq.analysis.plot import plot
from doubleq.analysis.report import report
from doubleq.analysis.typeset import typeset
from doubleq.analysis.views import VIEWS
from doubleq.cli import jobs
from doubleq.errors import DoubleqError
from doubleq.experiment.archive import publish
from doubleq.experiment.config import Config
from doubleq.files import write_text
from doubleq.records import RunFolder
from doubleq.resources import resource

AWKWARD = r"_a% & #1 $x$ \b {c} 体"
TITLE = "Große Études: 100% ε 中"
CONTROL_VIEWS = ["benchmark", "wall_clock", "critics", "gaits", "sensitivity"]
ATARI_VIEWS = [view for view in VIEWS if view not in CONTROL_VIEWS]
OWN_CODE = """
import gymnasium
from doubleq.agents.ppo import PPO

class Mine(PPO):
    def __init__(self, spaces, settings, rng, **options): ...

gymnasium.register("Own_Pole-v0", entry_point="gymnasium.envs.classic_control:CartPoleEnv")
"""


def text_of(pdf):
    """Without white space, which extraction does not keep."""
    text = "".join(page.extract_text() for page in PdfReader(pdf).pages)
    return squeezed(unicodedata.normalize("NFKC", text))


def squeezed(text):
    return "".join(text.split())


def build(manifest, results):
    for stage in (aggregate, plot, report):
        stage(manifest, results)
    return results / manifest.scale


@pytest.fixture(scope="module")
def every_view(tmp_path_factory):
    results = tmp_path_factory.mktemp("with space")
    agents = ["dqn", "double_dqn", "rainbow", "rainbow_no_noisy", "my_own"]
    ragged = {"agents": ["spr"], "envs": ["Pong"], "seeds": 1}
    manifest = planned(
        agents={"my_own": {"extends": "a2c", "label": AWKWARD}},
        studies={"all_views": study(agents, ["Pong", "Boxing"], 2, ATARI_VIEWS, title=TITLE, also=[ragged])},
    )
    write_records(manifest, results)
    runs = manifest.studies["all_views"].runs
    edit_evaluation(runs[-1], results, lambda rows: rows.assign(value_estimate=np.inf))
    edit_evaluation(runs[-2], results, lambda rows: rows.assign(valued_states=0))
    runs = (runs[0].model_copy(update={"kept": True}), *runs[1:])
    manifest.studies["all_views"] = manifest.studies["all_views"].model_copy(update={"runs": runs})
    return build(manifest, results)


def test_every_view_reaches_the_pdf(every_view):
    log = (every_view / "build" / "main.log").read_text(errors="replace")
    figures = {path.name for path in (every_view / "figures").iterdir()}
    names = set(ATARI_VIEWS) - {"statistics"} | {"aggregates", "profiles"}
    assert figures == {f"all_views-{name}.pdf" for name in names}
    assert [name for name in figures if f"figures/{name}" not in log] == []
    assert not re.search("Overfull|Missing character|Float too large", log)


def test_page_one_states_the_scale_and_the_kept_runs(every_view):
    page = squeezed(PdfReader(every_view / "report.pdf").pages[0].extract_text())
    assert squeezed("Scale: smoke") in page and squeezed("The numbers mean nothing") in page
    assert squeezed("keep_finished: 1 of 21 training runs") in page


def test_prose_follows_the_verdicts_and_the_methods_in_use(every_view):
    text = text_of(every_view / "report.pdf")
    assert squeezed("On average DQN overestimates") in text
    assert squeezed("stands in for A3C") in text and "PPO" not in text


def test_the_abstract_has_the_headlines_and_the_closing_section_their_details(every_view):
    abstract, _, rest = text_of(every_view / "report.pdf").partition("1Claims")
    closing = rest.partition(squeezed("What this scale does and does not show"))[2]
    for words in ("over 2 games, DQN overestimates its return", "Rainbow ends above DQN"):
        assert squeezed(words) in abstract and squeezed(words) in closing
    assert "oneverygame" in closing and "oneverygame" not in abstract
    assert "Core-hours" not in closing, "without the view wall_clock, no time may reach the report"


def test_awkward_labels_reach_the_pdf(every_view):
    text = text_of(every_view / "report.pdf")
    label = AWKWARD.replace("体", "[U+4F53]")
    assert squeezed(f"No noisy, {label} and SPR") in text
    assert squeezed("Große Études: 100% ε [U+4E2D]") in text
    assert squeezed(label) in text_of(every_view / "figures" / "all_views-curves.pdf")


@pytest.fixture(scope="module")
def control_text(tmp_path_factory):
    """The other views, with a user's own code and a published baseline, on a machine with no OpenGL."""
    home = tmp_path_factory.mktemp("control")
    results, folders = home / "results", {"results": str(home / "results"), "archive": str(home / "archive")}
    (home / "pole.py").write_text(OWN_CODE)
    earlier = planned(**folders, studies={"s": study(["sac"], ["Hopper-v5"], 2, ["curves"])})
    write_records(earlier, results)
    for run in earlier.runs.values():
        edit_record(run, results, commit="abcdef" * 6)
        RunFolder(results / run.folder).gait.write_text("time,qpos0\n0,0\n")
        publish(run, Config(**folders))
    own = {"extends": "ppo", "class": f"{home}/pole.py:Mine", "label": AWKWARD}
    own["settings"] = {"options": {"Odd%key": "A&b #1"}}
    agents, views = ["reinforce", "reinforce_baseline", "trpo", "ddpg", "td3"], CONTROL_VIEWS[:-1]
    manifest = planned(
        **folders,
        agents={"mine": own},
        studies={
            "walk": study(agents, ["Hopper-v5"], 2, [*views, "values"], published=["sac"]),
            "tune": study(
                ["mine"], [f"{home}/pole.py:Own_Pole-v0"], 2, ["curves"], sweep={"discount": [0.5, 0.99]}
            ),
        },
    )
    write_records(manifest, results)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MUJOCO_GL", "disable")
        scale = build(manifest, results)
    log = (scale / "build" / "main.log").read_text(errors="replace")
    assert not re.search("Overfull|Missing character|Float too large", log)
    return text_of(scale / "report.pdf")


@pytest.mark.parametrize(
    "words",
    [
        "On average DDPG overestimates",
        "TD3\N{RIGHT SINGLE QUOTATION MARK}s bias is lower",
        "Its tasks are the v3 versions and ours are v5",
        "have no share in the table and enter no claim",
        "There is no critic, and so no estimate, for REINFORCE. For SAC, the estimate includes",
        "Those times are interpolated",
        "The film strips of the gaits are missing",
        "apt-get install libosmesa6",
        "No poses are recorded for REINFORCE on Hopper-v5",
        "Published records supply 2 runs of SAC, trained at commit abcdefabcdef",
        "conjugate gradients solve",
        "tune (Section 5). This study tests no published claim",
        "Core-hours are wall-clock hours",
        "options.Odd%key A&b #1",
        f"final score of {AWKWARD.replace('体', '[U+4F53]')} depends on discount",
    ],
)
def test_the_report_on_control_says(control_text, words):
    assert squeezed(words) in control_text


def test_a_report_of_one_exact_experiment_marks_references_to_the_others(tmp_path):
    manifest = planned(studies={}, exact=["double_cost"])
    jobs.run("exact", ["smoke", str(tmp_path / manifest.exact["double_cost"])])
    text = text_of(build(manifest, tmp_path) / "report.pdf")
    assert "Figure†" in text and "Hyperparameters" not in text


def test_figures_and_tables_go_on_over_pages(tmp_path, monkeypatch):
    monkeypatch.setattr("doubleq.analysis.views.values.TASKS_A_PAGE", 1)
    monkeypatch.setattr("doubleq.analysis.latex.ROWS_A_PAGE", 2)
    manifest = planned(studies={"s": study(["dqn"], ["Pong", "Alien", "CartPole-v1"], 1, ["values"])})
    write_records(manifest, tmp_path)
    text = text_of(build(manifest, tmp_path) / "report.pdf")
    assert (text.count("Figure1:Continued"), text.count("Table1:Continued")) == (2, 1)


def typeset_body(folder, body):
    shutil.copy(resource("paper") / "preamble.tex", folder)
    opening = r"\documentclass{article}\input{preamble}\begin{document}"
    write_text(folder / "main.tex", f"{opening}\n{body}\n\\end{{document}}\n")
    return typeset(folder)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (r"\val{no.such_key}", "Unknown value key: no.such_key"),
        (r"\verdict{no_claim}{a}{b}{c} 体", "Unknown value key: verdict.no_claim"),
        (r"\ref{nowhere}", "Reference `nowhere'.*undefined"),
        (r"\citet{nobody}", "Citation `nobody'.*undefined"),
    ],
)
def test_what_is_undefined_stops_the_build(tmp_path, body, message):
    with pytest.raises(DoubleqError, match=message):
        typeset_body(tmp_path, body)


def test_any_character_can_be_set(tmp_path):
    points = [*range(0x530), *range(0x1E00, 0x2300), 0x4E2D, 0xFB01, 0x1F600]
    lines = [escape(f"x{chr(point)}x") for point in points]
    pdf = typeset_body(tmp_path, "\n".join([*lines, escape("a--b ''c'' Žižek")]))
    assert "Missing character" not in (tmp_path / "main.log").read_text(errors="replace")
    assert squeezed("x[U+1F600]x a--b \N{RIGHT SINGLE QUOTATION MARK}") in text_of(pdf)
    assert "Žižek" in text_of(pdf)


@pytest.mark.parametrize(
    ("value", "latex"),
    [(0.012345, "0.0123"), (-12345.6, "-12{,}346"), (2.5e-9, r"2.5{\times}10^{-9}"), (-np.inf, r"-\infty")],
)
def test_significant_digits(value, latex):
    assert significant(value) == rf"\ensuremath{{{latex}}}"
