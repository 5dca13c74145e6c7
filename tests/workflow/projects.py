"""Copies of the project, and Snakemake run in them."""

import shutil
import sys
from pathlib import Path

from pypdf import PdfReader
from support import command

ROOT = Path(__file__).parents[2]
SNAKEMAKE = [sys.executable, "-m", "snakemake"]


def copy_project(destination):
    for name in ("src", "config", "paper", "workflow", "profiles"):
        shutil.copytree(ROOT / name, destination / name)
    for name in ("Snakefile", "environment.yml", "pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, destination)
    return destination


def snakemake(project, *arguments, **environment):
    result = command(*SNAKEMAKE, *arguments, cwd=project, **environment)
    assert result.returncode == 0, result.stderr[-3000:]
    return result.stdout + result.stderr


def first_page(pdf):
    return " ".join(PdfReader(pdf).pages[0].extract_text().split())


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
