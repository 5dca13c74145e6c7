"""`doubleq upload`."""

from pathlib import Path

from doubleq.cli.options import given_config
from doubleq.experiment.plan import plan
from doubleq.tracking.upload import upload_results, upload_runs


def upload(folders: list[Path], configfile: Path | None, config: list[str]) -> None:
    user = given_config(configfile, config)
    if user.wandb == "off":  # Giving this command is asking to send.
        user = user.model_copy(update={"wandb": "online"})
    tracking = user.job_options().tracking
    if folders:
        upload_runs(folders, tracking)
    else:
        upload_results(plan(user), Path(user.results), tracking, trust_receipts=False)
