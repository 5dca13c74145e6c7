"""From the user's config to every run that it calls for, and where each lives."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from doubleq.errors import DoubleqError
from doubleq.experiment.archive import NotPublishedError, find_published
from doubleq.experiment.config import Block, Config, Study, layers
from doubleq.experiment.environments import game_of, identify
from doubleq.experiment.keys import exact_key, keys_of
from doubleq.experiment.names import unknown
from doubleq.experiment.partial import without
from doubleq.experiment.presets import Presets, merge
from doubleq.experiment.stored import folders_of
from doubleq.experiment.sweeps import variants_of
from doubleq.experiment.views import check_views
from doubleq.manifest import AgentStyle, Manifest, OmittedStudy, PlannedRun, PlannedStudy, SweepPoint
from doubleq.records import RunFolder, runs_folder
from doubleq.resources import exact_experiments
from doubleq.settings import Run

MOST_RUNS = 100_000


# Where a run's records are, or None if the report must do without. It is told if the run is a baseline.
Placer = Callable[[Run, bool], PlannedRun | None]


def plan(user: Config) -> Manifest:
    """The user's studies replace the scale's, and then only the exact experiments that they name run."""
    smoke = user.scale == "smoke"

    def place(run: Run, baseline: bool) -> PlannedRun:
        if baseline:
            return find_published(run, user)
        if user.keep_published:
            with suppress(NotPublishedError):
                return find_published(run, user)
        return locate(run, user)

    manifest = plan_with(user, place, lambda name: f"exact/{name}-{exact_key(name, smoke)}")
    if not manifest.studies and not manifest.exact:
        raise DoubleqError("there is nothing to run: give at least one study or exact experiment")
    return manifest


def plan_with(user: Config, place: Placer, exact_folder: Callable[[str], str | None]) -> Manifest:
    """A study keeps an agent only if `only` allows it and all its runs have a place."""
    presets, listed = Presets(layers(user)), _studies(user)
    for agent in user.agents:
        presets.schema(agent)
    blocks = {name: _blocks(study) for name, study in listed.items()}
    count = sum(
        len(b.agents) * len(b.envs) * len(b.seeds) * max(1, sum(map(len, b.sweep.values())))
        for study in blocks.values()
        for b in study
    )
    if count > MOST_RUNS:
        raise DoubleqError(f"the studies ask for {count:,} runs; the limit is {MOST_RUNS:,}")
    chosen = chosen_agents(user)

    studies, omitted = {}, []
    for name, study in listed.items():
        title = study.title or name
        try:
            planned, absent = _plan_study(title, blocks[name], chosen[name], presets, user, place)
            if not absent:
                check_views(planned)
        except DoubleqError as error:
            raise DoubleqError(f"studies.{name}: {error}") from None
        if shown := without(planned, absent) if absent else planned:
            studies[name] = shown
        elif user.only and name in user.only:
            raise DoubleqError(f"only.{name}: no view of this study can do without {', '.join(absent)}")
        if absent:
            labels = tuple(presets.field(agent, "label") or agent for agent in absent)
            omitted.append(OmittedStudy(title=title, labels=labels, whole=not shown))
    exact = {name: exact_folder(name) for name in _exact_names(user)}
    return Manifest(
        scale=user.scale,
        agents=_styles(studies, presets),
        studies=studies,
        exact={name: folder for name, folder in exact.items() if folder},
        omitted_studies=tuple(omitted),
        omitted_exact=tuple(name for name, folder in exact.items() if not folder),
    )


def _studies(user: Config) -> dict[str, Study]:
    _, scale, _ = layers(user)
    return (scale.studies or {}) if user.studies is None else user.studies


def chosen_agents(user: Config) -> dict[str, Sequence[str]]:
    """Those of each study that `only` allows."""
    agents = {
        name: [agent for block in _blocks(study) for agent in block.agents]
        for name, study in _studies(user).items()
    }
    if user.only is None:
        return dict(agents)
    for name, listed in user.only.items():
        if name not in agents:
            raise unknown("study", name, agents, "only")
        for agent in listed or ():
            if agent not in agents[name]:
                raise unknown("agent", agent, agents[name], f"only.{name}")
    return {name: (user.only[name] or every) if name in user.only else () for name, every in agents.items()}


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


def _plan_study(
    title: str, blocks: list[Study], chosen: Sequence[str], presets: Presets, user: Config, place: Placer
) -> tuple[PlannedStudy, list[str]]:
    """The runs that have a place, and the agents of those that have none."""
    study, seen = blocks[-1], set()
    runs: list[PlannedRun] = []
    points: dict[SweepPoint, None] = {}
    absent: dict[str, None] = {}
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
                    if agent in chosen and (planned := place(run, agent in study.published)):
                        runs.append(planned)
                    else:
                        absent[agent] = None
    views = dict.fromkeys((*study.views, *(["sensitivity"] if study.sweep else [])))
    return PlannedStudy(title=title, views=tuple(views), runs=tuple(runs), sweep=tuple(points)), list(absent)


def locate(run: Run, user: Config) -> PlannedRun:
    keys = keys_of(run.settings)
    name = current = f"seed{run.seed}-{keys.settings}-{keys.code}"
    if user.keep_finished:
        name = _furthest_trained(run, Path(user.results), current)
    return PlannedRun(
        run=run,
        game=game_of(run),
        folder=(runs_folder(run) / name).as_posix(),
        code_key=name.rpartition("-")[2],
        evaluation_key=keys.evaluation,
        kept=name != current,
    )


def _furthest_trained(run: Run, results: Path, current: str) -> str:
    """Among the folders of this run by any code: a finished one, else one that can resume, else `current`."""

    def merit(folder: RunFolder) -> tuple[bool, bool, float]:
        return folder.is_finished(), folder.path.name == current, folder.record.stat().st_mtime

    folders = folders_of(run, results)
    started = [folder for folder in folders if folder.is_finished() or folder.checkpoint.exists()]
    same = [folder for folder in started if folder.read_run().training() == run.training()]
    return max(same, key=merit).path.name if same else current


def _exact_names(user: Config) -> Sequence[str]:
    known = exact_experiments()
    default = known if user.studies is None else []
    names = default if user.exact is None else user.exact
    for name in names:
        if name not in known:
            raise unknown("experiment", name, known, "exact")
    return names
