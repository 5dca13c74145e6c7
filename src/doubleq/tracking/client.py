"""Every call to W&B's client."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import wandb

from doubleq.errors import DoubleqError
from doubleq.files import write_text
from doubleq.manifest import Tracking
from doubleq.tracking.histories import Row, digest

_ONLY_WHAT_IS_LOGGED: dict[str, Any] = {
    "console": "off",
    "disable_code": True,
    "disable_git": True,
    "disable_job_creation": True,
    "docker": "",
    "host": "",
    "label_disable": True,
    "program": "doubleq",
    "sagemaker_disable": True,
    "save_code": False,
    "x_disable_machine_info": True,
    "x_disable_meta": True,
    "x_disable_stats": True,
    "x_save_requirements": False,
}


def files_folder(folder: Path) -> Path:
    """Where the client keeps its files, given `folder` as its directory. Receipts are there too."""
    return folder / "wandb"


class Client:
    def __init__(
        self, tracking: Tracking, trust_receipts: bool = True, on_progress: Callable[[], None] = lambda: None
    ) -> None:
        self.trust_receipts, self.on_progress = trust_receipts, on_progress
        self.online = tracking.mode == "online"
        settings = wandb.Settings(
            mode="online" if self.online else "offline",
            project=tracking.project,
            silent=True,
            symlink=False,
            use_dot_wandb=False,
            x_skip_transaction_log=self.online,
            **_ONLY_WHAT_IS_LOGGED,
        )
        if tracking.entity:
            settings.entity = tracking.entity
        self.settings = wandb.setup(settings).settings
        if self.online and not wandb.login(prompt=False, verify=False):
            raise DoubleqError(
                "nothing was sent, as there is no API key; run `wandb login` or set WANDB_API_KEY"
            )


class Remote:
    """One W&B run. Its receipt says that all of it has been sent from this folder."""

    def __init__(
        self, client: Client, folder: Path, run_id: str, studies: Sequence[str], version: str = ""
    ) -> None:
        self._client, self._folder, self._id, self._studies = client, folder, run_id, set(studies)
        settings = client.settings
        self._receipt = files_folder(folder) / f"{run_id}.{settings.mode}"
        self._sent_as = digest(settings.base_url, settings.entity, settings.project, sorted(studies), version)
        self.is_open = False

    def has_receipt(self) -> bool:
        self._client.on_progress()
        trusted = self._client.trust_receipts and self._receipt.exists()
        return trusted and self._receipt.read_text() == self._sent_as

    def open(self, name: str, group: str, job_type: str, config: dict[str, Any]) -> None:
        """Online, this resumes. Offline it starts over, as syncing a run in parts renumbers or loses rows."""
        self._client.on_progress()
        self._receipt.unlink(missing_ok=True)
        self._remove_files()
        self._run = run = wandb.init(
            id=self._id,
            dir=self._folder,
            name=name,
            group=group,
            job_type=job_type,
            config=config,
            resume="allow" if self._client.online else None,
            reinit="create_new",
        )
        self.is_open, self._position = True, 0
        run.define_metric("step", hidden=True)
        run.define_metric("*", step_metric="step")
        # Another config may have put the same run in other studies.
        if studies := self._studies.union(run.config.get("study", "").split()):
            run.config.update({"study": " ".join(sorted(studies))}, allow_val_change=True)
            run.tags = sorted(studies.union(run.tags or ()))

    def extend(self, rows: list[Row]) -> None:
        """Takes the whole history, in pieces. The client drops a row whose position the server has passed."""
        for row in rows:
            self._run.log(row, step=self._position, commit=True)
            self._position += 1
            self._client.on_progress()

    def add_artifact(self, name: str, path: Path) -> None:
        """W&B makes no new version of an artifact whose content is unchanged."""
        artifact = wandb.Artifact(name, type=path.stem)
        add = artifact.add_dir if path.is_dir() else artifact.add_file
        add(str(path), skip_cache=True, policy="immutable")
        self._run.log_artifact(artifact)
        if self._client.online:
            artifact.wait()
        self._client.on_progress()

    def finish(self, whole: bool = True) -> None:
        log = Path(self._run.settings.log_internal)
        self._run.finish(exit_code=0 if whole else 1)
        if self._client.online:
            # When the server refuses rows, the client only logs it.
            if "fatal error" in log.read_text():
                raise DoubleqError(f"the server refused some rows; {log} says why")
            self._remove_files()
        if whole:
            write_text(self._receipt, self._sent_as)

    def _remove_files(self) -> None:
        prefix = "run" if self._client.online else "offline-run"
        for path in files_folder(self._folder).glob(f"{prefix}-*-{self._id}*"):
            shutil.rmtree(path, ignore_errors=True)
