"""Parses the command line. Subcommands import what they need themselves, so that help is instant."""

import argparse
import logging
import pkgutil
import sys
from collections.abc import Sequence
from pathlib import Path

from doubleq.errors import DoubleqError


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="doubleq", description="Train and evaluate single runs. `snakemake` runs whole studies."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    settable = argparse.ArgumentParser(add_help=False)
    settable.add_argument(
        "--set",
        action="extend",
        nargs="+",
        default=[],
        dest="assignments",
        metavar="KEY=VALUE",
        help="change a setting, as in learning_rate=1e-4 or evaluation.episodes=100",
    )

    configurable = argparse.ArgumentParser(add_help=False)
    configurable.add_argument("--configfile", type=Path, metavar="FILE", help="your own config")
    configurable.add_argument(
        "--config",
        action="extend",
        nargs="+",
        default=[],
        metavar="KEY=VALUE",
        help="as for snakemake: scale=desk, device=cuda, wandb=online",
    )
    trusting = argparse.ArgumentParser(add_help=False)
    trusting.add_argument("folder", type=Path, metavar="DIR", help="a run's folder")
    trusting.add_argument(
        "--trust-code", action="store_true", help="run the file of your own that the folder names"
    )

    train = commands.add_parser("train", parents=[settable, configurable], help="train one run, or resume it")
    train.add_argument("agent", metavar="AGENT", help="a preset, such as dqn, rainbow or ppo")
    train.add_argument("env", metavar="ENV", help="a Gymnasium id, such as Hopper-v5 or ALE/Pong-v5")
    train.add_argument("--seed", default="0", metavar="N", help="default: 0")
    train.add_argument(
        "--steps", metavar="N", help="agent steps, summed over environments; default: the scale's"
    )
    train.add_argument("--scale", help="whose settings to use: smoke, quick, desk (default) or full")
    train.add_argument("--out", type=Path, metavar="DIR", help="default: the run's folder under results/runs")
    train.add_argument(
        "--checkpoint-seconds", type=float, metavar="S", help="default: as often as costs 1%% of the time"
    )
    train.add_argument(
        "--keep-finished", action="store_true", default=None, help="keep or resume a run of earlier code"
    )
    train.set_defaults(command="doubleq.cli.runs:train")

    evaluate = commands.add_parser(
        "evaluate", parents=[trusting, settable], help="evaluate a run's snapshots"
    )
    evaluate.set_defaults(command="doubleq.cli.runs:evaluate")

    video = commands.add_parser("video", parents=[trusting], help="film a run's policy")
    video.add_argument("--out", type=Path, metavar="FILE", help="an .mp4 or .gif; default: DIR/video.mp4")
    video.add_argument("--step", metavar="N", help="the snapshot to film; default: the last")
    video.add_argument("--seed", default="0", metavar="N", help="of the episode; default: 0")
    video.add_argument("--seconds", default="60", metavar="S", help="the longest film; default: 60")
    video.set_defaults(command="doubleq.cli.video:video")

    plan = commands.add_parser("plan", parents=[configurable], help="what snakemake would run, and its cost")
    plan.add_argument("--cores", type=int, metavar="N", help="default: all")
    plan.set_defaults(command="doubleq.cli.plan:plan")

    upload = commands.add_parser("upload", parents=[configurable], help="send finished runs to W&B")
    upload.add_argument(
        "folders",
        nargs="*",
        type=Path,
        metavar="DIR",
        help="runs' folders; default: the config's runs and report",
    )
    upload.set_defaults(command="doubleq.cli.upload:upload")

    publish = commands.add_parser("publish", parents=[configurable], help="copy records into the archive")
    publish.set_defaults(command="doubleq.cli.publish:publish")

    init = commands.add_parser("init", help="make a folder in which snakemake runs the pipeline")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.set_defaults(command="doubleq.cli.init:init")

    # One for each rule of the workflow. With no help text, it is not listed.
    job = commands.add_parser("job")
    rules = ["train", "evaluate", "exact", "manifest", "aggregate", "plot", "report", "upload", "published"]
    job.add_argument("rule", choices=rules)
    job.add_argument("arguments", nargs=argparse.REMAINDER)
    job.set_defaults(command="doubleq.cli.jobs:run")
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    arguments = vars(_parser().parse_args(argv))
    label_log("")
    try:
        pkgutil.resolve_name(arguments.pop("command"))(**arguments)
    except (DoubleqError, OSError, MemoryError) as error:
        logging.getLogger("doubleq").error("doubleq: %s", error)
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)


def label_log(label: str) -> None:
    """Starts each line with the job's name, as several jobs share a terminal."""
    handler = logging.StreamHandler()
    handler.setFormatter(
        logging.Formatter("%(label)s%(message)s", defaults={"label": label and f"[{label}] "})
    )
    logger = logging.getLogger("doubleq")
    logger.handlers, logger.propagate = [handler], False
    logger.setLevel(logging.INFO)
