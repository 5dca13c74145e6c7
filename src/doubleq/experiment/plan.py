"""From the user's config to every run that it calls for, and where each lives."""

from pathlib import Path

from doubleq.errors import DoubleqError
from doubleq.experiment.archive import find_published
from doubleq.experiment.config import Block, Config, Study, layers
from doubleq.experiment.environments import game_of, identify
from doubleq.experiment.keys import exact_key, keys_of
from doubleq.experiment.names import unknown
from doubleq.experiment.presets import Presets, merge
from doubleq.experiment.sweeps import variants_of
from doubleq.experiment.views import check_views
from doubleq.manifest import AgentStyle, Manifest, PlannedRun, PlannedStudy, SweepPoint
from doubleq.records import RunFolder, runs_folder
from doubleq.resources import PACKAGE
from doubleq.settings import Run

MOST_RUNS = 100_000


def plan(user: Config) -> Manifest:
    """The user's studies replace the scale's, and then only the exact experiments that they name run."""
    _, scale, _ = all_layers = layers(user)
    presets, source = Presets(all_layers), scale if user.studies is None else user
    for agent in user.agents:
        presets.schema(agent)
    blocks = {name: _blocks(study) for name, study in (source.studies or {}).items()}
    count = sum(
        len(b.agents) * len(b.envs) * len(b.seeds) * max(1, sum(map(len, b.sweep.values())))
        for study in blocks.values()
        for b in study
    )
    if count > MOST_RUNS:
        raise DoubleqError(f"the studies ask for {count:,} runs; the limit is {MOST_RUNS:,}")

    studies = {}
    for name, study in (source.studies or {}).items():
        try:
            studies[name] = _plan_study(study.title or name, blocks[name], presets, user)
            check_views(studies[name])
        except DoubleqError as error:
            raise DoubleqError(f"studies.{name}: {error}") from None
    exact = _exact_folders(user)
    if not studies and not exact:
        raise DoubleqError("there is nothing to run: give at least one study or exact experiment")
    return Manifest(scale=user.scale, agents=_styles(studies, presets), studies=studies, exact=exact)


def _styles(studies: dict[str, PlannedStudy], presets: Presets) -> dict[str, AgentStyle]:
    variants = {
        point.agent: point for study in studies.values() for point in study.sweep if point.agent != point.base
    }

    def style(agent: str) -> AgentStyle:
        if point := variants.get(agent):
            return AgentStyle(label=f"{style(point.base).label}, {point.setting} {point.value}", color=None)
        return AgentStyle(label=presets.field(agent, "label") or agent, color=presets.field(agent, "color"))

    used = dict.fromkeys(planned.run.agent for study in studies.values() for planned in study.runs)
    return {agent: style(agent) for agent in (*used, *(point.base for point in variants.values()))}


def _blocks(study: Study) -> list[Study]:
    def completed(block: Block) -> Study:
        given = block.model_dump(exclude_none=True) | {"settings": merge(study.settings, block.settings)}
        return study.model_copy(update=given)

    baselines = [study.model_copy(update={"agents": study.published, "sweep": {}})] if study.published else []
    return [*baselines, study, *map(completed, study.also)]


def _plan_study(title: str, blocks: list[Study], presets: Presets, user: Config) -> PlannedStudy:
    study, seen = blocks[-1], set()
    runs: list[PlannedRun] = []
    points: dict[SweepPoint, None] = {}
    for block in blocks:
        envs = [identify(name, user.environments) for name in block.envs]
        for agent in block.agents:
            for env in envs:
                if (agent, env.id) in seen:
                    raise DoubleqError(f"{agent} on {env.id} is listed twice")
                seen.add((agent, env.id))
            variants, its_points = variants_of(agent, envs, block, presets)
            points |= dict.fromkeys(its_points)
            for (name, env_id), settings in variants.items():
                for seed in block.seeds:
                    run = Run(agent=name, env=env_id, seed=seed, settings=settings)
                    runs.append(find_published(run, user) if agent in study.published else locate(run, user))
    views = dict.fromkeys((*study.views, *(["sensitivity"] if study.sweep else [])))
    return PlannedStudy(title=title, views=tuple(views), runs=tuple(runs), sweep=tuple(points))


def locate(run: Run, user: Config) -> PlannedRun:
    keys, results = keys_of(run.settings), Path(user.results)
    parent = runs_folder(run)
    name = current = f"seed{run.seed}-{keys.settings}-{keys.code}"
    if user.keep_finished:
        name = _furthest_trained(run, results / parent, current)
    return PlannedRun(
        run=run,
        game=game_of(run),
        folder=(parent / name).as_posix(),
        code_key=name.rpartition("-")[2],
        evaluation_key=keys.evaluation,
        kept=name != current,
    )


def _furthest_trained(run: Run, parent: Path, current: str) -> str:
    """Among the folders of this run by any code: a finished one, else one that can resume, else `current`."""

    def merit(folder: RunFolder) -> tuple[bool, bool, float]:
        return folder.is_finished(), folder.path.name == current, folder.record.stat().st_mtime

    folders = [RunFolder(path.parent) for path in parent.glob(f"seed{run.seed}-*/run.json")]
    started = [folder for folder in folders if folder.is_finished() or folder.checkpoint.exists()]
    same = [folder for folder in started if folder.read_run().training() == run.training()]
    return max(same, key=merit).path.name if same else current


def _exact_folders(user: Config) -> dict[str, str]:
    known = sorted(path.stem for path in (PACKAGE / "exact" / "experiments").glob("[!_]*.py"))
    default = known if user.studies is None else []
    names = default if user.exact is None else user.exact
    for name in names:
        if name not in known:
            raise unknown("experiment", name, known, "exact")
    return {name: f"exact/{name}-{exact_key(name, user.scale == 'smoke')}" for name in names}
