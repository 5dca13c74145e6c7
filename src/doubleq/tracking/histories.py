"""A run's records as W&B histories: one of its training, and one of each evaluation.

A history's rows and their order depend on the records alone, and a row once read is never taken back.
So the number of rows that W&B holds says where to carry on, from any machine.
"""

import hashlib
import json
import math
import pickletools
import zipfile
from abc import ABC, abstractmethod
from itertools import dropwhile, groupby, islice
from operator import itemgetter
from pathlib import Path
from statistics import fmean
from typing import Any

from doubleq.errors import DoubleqError
from doubleq.records import RunFolder

Row = dict[str, float]

_NAMES = ("agent", "env", "seed", "code_digest")
# Runs that differ in one of these round differently, so they must not share a history.
_MACHINE = ("versions", "processor", "device", "precision", "compiled")
_INTEGER_OPCODES = ("BININT", "LONG1")


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:20]


class History(ABC):
    """What one W&B run shows."""

    job_type: str

    def __init__(self, folder: RunFolder, record: dict[str, Any], **more_config: str) -> None:
        self.folder = folder
        # A folder's evaluations may have other settings than the one that its record names.
        settings = {key: value for key, value in record["settings"].items() if key != "evaluation"}
        config = {key: record[key] for key in _NAMES + _MACHINE} | {"settings": settings} | more_config
        self.id = digest(config)
        self.config = config | {"commit": record["commit"]}
        self.group = f"{record['agent']} {record['env']}"
        self.name = f"{self.group} seed {record['seed']} {self.job_type}"

    @abstractmethod
    def read(self) -> tuple[list[Row], bool]:
        """The rows that are new since the last call, and whether they are the last."""


class Training(History):
    job_type = "train"

    def __init__(self, folder: RunFolder, record: dict[str, Any]) -> None:
        super().__init__(folder, record)
        self._tables = {"train": _Table(folder.episodes), "losses": _Table(folder.diagnostics)}

    def read(self) -> tuple[list[Row], bool]:
        # Past the checkpoint one file may be ahead of the other, and a kill cuts both back.
        finished = self.folder.is_finished()
        sizes = [None, None] if finished else _checkpointed_sizes(self.folder.checkpoint)
        rows = [
            _in_section(section, row)
            for (section, table), size in zip(self._tables.items(), sizes, strict=True)
            for row in table.read(size)
        ]
        return sorted(rows, key=itemgetter("step")), finished


class Evaluation(History):
    job_type = "evaluate"

    def __init__(self, folder: RunFolder, record: dict[str, Any], key: str) -> None:
        super().__init__(folder, record, evaluation_key=key)
        self._path, self._snapshots_read = folder.evaluation(key), 0

    def read(self) -> tuple[list[Row], bool]:
        try:
            episodes, finished = _Table(self._path.with_suffix(".unfinished")).read(), False
        except FileNotFoundError:
            episodes, finished = _Table(self._path).read(), True
        snapshots = [list(rows) for _, rows in groupby(episodes, itemgetter("step"))][self._snapshots_read :]
        self._snapshots_read += len(snapshots)
        return [_in_section("evaluation", _summarize(rows)) for rows in snapshots], finished


def histories_of(folder: RunFolder) -> list[History]:
    record, keys = folder.read_record(), sorted({path.stem for path in _evaluation_files(folder)})
    try:
        return [Training(folder, record), *(Evaluation(folder, record, key) for key in keys)]
    except KeyError as error:
        raise DoubleqError(f"{folder.record} is damaged: it has no {error}") from None


def _evaluation_files(folder: RunFolder) -> list[Path]:
    """Finished or not."""
    pattern = folder.evaluation("*")
    return [*pattern.parent.glob("*.unfinished"), *pattern.parent.glob(pattern.name)]


class _Table:
    """A CSV file of numbers, read piece by piece."""

    def __init__(self, path: Path) -> None:
        self._path, self._position = path, 0

    def read(self, size: int | None = None) -> list[Row]:
        """The unread rows within the first `size` bytes."""
        if size is not None and size <= self._position:
            return []
        with self._path.open("rb") as file:
            header = file.readline()
            start = file.seek(max(self._position, len(header)))
            content = file.read(-1 if size is None else size - start)
        self._position = start + len(content)
        if size not in (None, self._position) or not (header + content).endswith(b"\n"):
            raise DoubleqError(f"{self._path} is damaged: it is cut short")
        try:
            names = header.decode().strip().split(",")
            return [
                dict(zip(names, map(_number, line.split(",")), strict=True))
                for line in content.decode().splitlines()
            ]
        except ValueError:
            raise DoubleqError(f"{self._path} is damaged: a row is not one number for each column") from None


def _number(text: str) -> float:
    return int(text) if text.isdigit() else float({"True": "1", "False": "0"}.get(text, text))


def _checkpointed_sizes(checkpoint: Path) -> list[Any]:
    """The checkpoint's `log_sizes`. Its pickle is scanned, as loading it would take torch."""
    try:
        with zipfile.ZipFile(checkpoint) as archive:
            pickled = archive.read(next(name for name in archive.namelist() if name.endswith("/data.pkl")))
    except FileNotFoundError, zipfile.BadZipFile:
        return [0, 0]
    after_key = dropwhile(lambda token: token[1] != "log_sizes", pickletools.genops(pickled))
    return list(islice((value for code, value, _ in after_key if code.name.startswith(_INTEGER_OPCODES)), 2))


def _in_section(section: str, row: Row) -> Row:
    return {name if name == "step" else f"{section}/{name}": value for name, value in row.items()}


def _summarize(episodes: list[Row]) -> Row:
    """Scores are means over one snapshot's episodes, and values means over their states."""
    row = {name: fmean(episode[name] for episode in episodes) for name in ("score", "length")}
    if valued := [episode for episode in episodes if episode["valued_states"]]:
        weights = [episode["valued_states"] for episode in valued]
        for name in ("value_estimate", "true_value"):
            row[name] = fmean([episode[name] for episode in valued], weights)
        row["value_bias"] = row["value_estimate"] - row["true_value"]
    # An agent with no critic estimates NaN.
    numbers = {name: value for name, value in row.items() if not math.isnan(value)}
    return {"step": episodes[0]["step"], "episodes": len(episodes)} | numbers
