"""Brings W&B level with a run's folder, or with a report."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from doubleq.files import locked
from doubleq.records import RunFolder
from doubleq.tracking.client import Client, Remote, files_folder
from doubleq.tracking.histories import History, digest, histories_of

REPORT_PARTS = ("tables", "figures", "report.pdf")


class Mirror:
    def __init__(self, folder: RunFolder, client: Client, studies: Sequence[str]) -> None:
        self._folder, self._client, self._studies = folder, client, studies
        self._seen: set[str] = set()
        self._growing: dict[History, Remote] = {}

    def update(self) -> None:
        for history in histories_of(self._folder):
            if history.id not in self._seen:
                self._seen.add(history.id)
                remote = Remote(self._client, self._folder.path, history.id, self._studies)
                if not remote.has_receipt():
                    self._growing[history] = remote
        for history, remote in list(self._growing.items()):
            rows, finished = history.read()  # First, so that damaged records leave no empty run behind.
            if not remote.is_open:
                remote.open(history.name, history.group, history.job_type, history.config)
            remote.extend(rows)
            if finished:
                self._growing.pop(history).finish()

    def close(self) -> None:
        for remote in self._growing.values():
            remote.finish(whole=False)


@contextmanager
def mirror_of(folder: RunFolder, client: Client, studies: Sequence[str]) -> Iterator[Mirror]:
    # The mirror of a killed job may still be sending its last rows.
    with locked(files_folder(folder.path), wait=True):
        mirror = Mirror(folder, client, studies)
        yield mirror
        mirror.close()


def send_report(scale: Path, client: Client) -> None:
    parts = [scale / name for name in REPORT_PARTS if (scale / name).exists()]
    files = sorted(path for part in parts for path in (part, *part.rglob("*")) if path.is_file())
    content = {str(path.relative_to(scale)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
    with locked(files_folder(scale), wait=True):
        remote = Remote(client, scale, digest("report", scale.name), (), version=digest(content))
        if not remote.has_receipt():
            remote.open(f"{scale.name} report", "reports", "report", {"scale": scale.name})
            for part in parts:
                remote.add_artifact(f"{scale.name}-{part.stem}", part)
            remote.finish()
