"""Fits the exact experiments of a manifest into the paper."""

import importlib
import re
from types import ModuleType

from doubleq.manifest import Manifest
from doubleq.resources import exact_experiments, resource


def analysis_of(name: str) -> ModuleType:
    """The module with the experiment's `findings(tables)` and `figures(tables)`."""
    return importlib.import_module(f"doubleq.analysis.exact.{name}")


def title_of(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _source(name: str) -> str:
    return (resource("paper") / "exact" / f"{name}.tex").read_text(encoding="utf-8")


def _sections() -> list[str]:
    return re.findall(r"\\input\{exact/(\w+)\}", _source("all"))


def in_paper_order(manifest: Manifest) -> list[str]:
    return sorted(manifest.exact, key=_sections().index)


def exact_body(manifest: Manifest) -> str:
    """LaTeX for all the sections, for none, or for some under one heading."""
    if not manifest.exact:
        return ""
    if set(exact_experiments()) <= set(manifest.exact):
        return r"\input{exact/all}"
    omitted = "".join(_source(name) for name in ["all", *_sections()] if name not in manifest.exact)
    labels = re.findall(r"\\label\{(.*?)\}", omitted)
    labels += [f"fig:{name}" for name in re.findall(r"\\plot\{(.*?)\}", omitted)]
    return "\n".join(
        [rf"\omitted{{{label}}}%" for label in labels]
        + [r"\input{some_exact}"]
        + [rf"\input{{exact/{name}}}" for name in in_paper_order(manifest)]
    )
