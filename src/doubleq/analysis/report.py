"""From tables and figures to the PDF."""

import shutil
from pathlib import Path
from typing import Any, get_args

from doubleq.analysis.appendices import compute_values, hyperparameters, provenance
from doubleq.analysis.claims import CONFIDENCE
from doubleq.analysis.claims_table import claim_values
from doubleq.analysis.exact_sections import exact_body
from doubleq.analysis.latex import counted, definitions, escape, flag, listing, number
from doubleq.analysis.omissions import omission_values
from doubleq.analysis.scope import budget_values
from doubleq.analysis.study import Study, studies_of
from doubleq.analysis.summaries import summary_values
from doubleq.analysis.tables import Tables
from doubleq.analysis.topics import topics_of
from doubleq.analysis.typeset import typeset
from doubleq.experiment.config import Scale
from doubleq.experiment.folders import empty
from doubleq.files import replacing, write_text
from doubleq.manifest import Manifest
from doubleq.resources import resource
from doubleq.settings import ALGORITHMS

RAINBOW_SWITCHES = ("double", "prioritized", "dueling", "distributional", "noisy")
SWITCHES = (*RAINBOW_SWITCHES, "augment", "spr_steps", "baseline", "agent_class")


def report(manifest: Manifest, results: Path) -> None:
    home = manifest.report_folder(results)
    values = _values(manifest, Tables(home / "tables"))
    build = empty(home / "build")
    shutil.copytree(resource("paper"), build, dirs_exist_ok=True)
    shutil.copytree(home / "figures", build / "figures")
    write_text(build / "generated.tex", definitions(values))
    pdf = typeset(build)
    with replacing(home / "report.pdf") as file:
        file.write(pdf.read_bytes())


def _values(manifest: Manifest, tables: Tables) -> dict[str, str]:
    topics, studies = topics_of(manifest, tables), studies_of(manifest, tables)
    values = _overview(manifest) | omission_values(manifest) | _methods(manifest) | claim_values(topics)
    values |= {"body.exact": exact_body(manifest)} | _bodies(studies) | summary_values(topics)
    if studies:
        values |= {"hyperparameters": hyperparameters(studies), "provenance": provenance(tables["runs"])}
        values |= budget_values(studies) | compute_values(studies, tables)
    for topic in topics:
        values |= topic.findings.values
    return values


def _overview(manifest: Manifest) -> dict[str, str]:
    runs = manifest.runs.values()
    kept = sum(planned.kept for planned in runs)
    published = sum(planned.published for planned in runs)
    flags = {
        "studies": runs,
        "exact": manifest.exact,
        "maximization_bias": "maximization_bias" in manifest.exact,
        "kept": kept,
        "published": published,
    }
    return (
        {f"has.{name}": flag(present) for name, present in flags.items()}
        | {f"scale.{scale}": flag(scale == manifest.scale) for scale in get_args(Scale)}
        | {
            "scale": manifest.scale,
            "of_archive": flag(manifest.of_archive),
            "confidence": number(100 * CONFIDENCE),
            "count.runs": counted(len(runs), "training run"),
            "count.agents": counted(len(manifest.agents), "agent"),
            "count.envs": counted(len({planned.run.env for planned in runs}), "environment"),
            "count.exact": counted(len(manifest.exact), "experiment"),
            "count.kept": number(kept),
            "count.published": number(published),
        }
    )


def _methods(manifest: Manifest) -> dict[str, str]:
    """Which methods the report has to explain. Settings decide, so a user's own agents count."""
    distinct = {planned.run.settings for planned in manifest.runs.values()}
    all_settings = [settings.model_dump() for settings in distinct]
    algorithms = {settings["algorithm"] for settings in all_settings}
    views = {view for study in manifest.studies.values() for view in study.views}
    uses = {switch: any(settings.get(switch) for settings in all_settings) for switch in SWITCHES}
    uses |= {algorithm: algorithm in algorithms for algorithm in ALGORITHMS}
    uses |= {
        "on_policy": bool(algorithms & {"a2c", "trpo", "ppo"}),
        "off_policy": bool(algorithms & {"ddpg", "sac"}),
        "td3": any(
            settings["algorithm"] == "ddpg" and _departs_from_ddpg(settings) for settings in all_settings
        ),
        "n_step": any(settings.get("n_step", 1) > 1 for settings in all_settings),
        "atari": any(settings["protocol"] for settings in all_settings),
        "rainbow": any(all(settings.get(part) for part in RAINBOW_SWITCHES) for settings in all_settings),
        "data_efficient": "atari100k" in views,
        "true_values": bool(views & {"values", "bias", "critics"}),
    }
    classes = sorted({settings.agent_class for settings in distinct if settings.agent_class})
    named = listing(rf"\texttt{{{escape(name)}}}" for name in classes)
    return {f"uses.{method}": flag(used) for method, used in uses.items()} | {"agent_classes": named}


def _departs_from_ddpg(settings: dict[str, Any]) -> bool:
    return bool(settings["critics"] > 1 or settings["policy_delay"] > 1 or settings["target_noise"])


def _bodies(studies: list[Study]) -> dict[str, str]:
    """The calls that lay out each study's section, and its part of the appendix."""
    sections, appendix = [], []
    for study in studies:
        templates = ["opening", *(view for view in study.views if view != "games")]
        sections.append(rf"\showstudy{{{study.name}}}{{{','.join(templates)}}}")
        if "games" in study.views:
            appendix.append(rf"\showstudy{{{study.name}}}{{games}}")
    return {
        "body.studies": "\n".join(sections),
        "body.games": "\n".join(appendix),
        "has.games": flag(appendix),
    }
