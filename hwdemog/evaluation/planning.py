"""Label the samples and split them, before any page is read."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hwdemog.data import (
    ROLES,
    DataSet,
    Sample,
    Split,
    check_apart,
    class_counts,
    target_name,
    usable_labels,
)
from hwdemog.data.target import resolve_target
from hwdemog.errors import HwdemogError, some, unknown
from hwdemog.evaluation import replay
from hwdemog.evaluation.plan import Plan
from hwdemog.files import PathArg
from hwdemog.hookspecs import Function
from hwdemog.learning import check_enough
from hwdemog.plugins import registry
from hwdemog.plugins.parameters import signature_of
from hwdemog.plugins.plugin import Plugin
from hwdemog.plugins.registry import PluginArg

ProtocolArg = PathArg | Function

_SEEDS = range(2**31)


def make_plan(
    data: DataSet, target: PluginArg, protocol: ProtocolArg, seed: int, tasks: Sequence[str] = ()
) -> Plan:
    """With `tasks`, only those are kept."""
    if seed not in _SEEDS:
        raise HwdemogError(f"The seed must be from 0 to {_SEEDS[-1]}, not {seed}.")
    samples = usable_labels(data.samples, target)
    numeric = any(sample.value is not None for sample in samples)
    labels = {sample.label for sample in samples if sample.label is not None}
    classes = [] if numeric else sorted(labels)

    saved = saved_splits(protocol)
    placements = replay.read_placements(saved) if saved else []
    if saved:
        name = str(protocol)
        proposed = replay.splits_from(saved, placements, samples)
    else:
        plugin = registry.resolve("protocol", protocol)  # type: ignore[arg-type]
        name = plugin.spec
        proposed = _propose(plugin, samples, seed)

    splits, skipped_tasks = _usable(_chosen(proposed, tasks, name))
    for split in splits:
        check_apart(split)
        _check_enough(split, classes, samples)
    return Plan(
        data,
        target_name(target),
        unit=resolve_target(target, samples).unit if numeric else "",
        protocol=name,
        seed=seed,
        classes=classes,
        splits=splits,
        skipped_tasks=skipped_tasks,
        unlabelled=sum(sample.label is None for sample in samples),
        replayed=placements,
        changes=list(replay.changed_labels(placements, samples)),
        notes=list(replay.unlisted_pages(placements, samples)),
    )


def require_tasks(plan: Plan) -> Plan:
    if not plan.splits:
        reasons = (f"{task}: {why}" for task, why in plan.skipped_tasks.items())
        raise HwdemogError(f"The protocol {plan.protocol} gives no task to run. {some(reasons)}")
    return plan


def saved_splits(protocol: ProtocolArg) -> Path | None:
    """The file that the protocol names, unless it is a plugin."""
    if callable(protocol):
        return None
    path = Path(protocol)
    if isinstance(protocol, str):
        could_be_a_file = path.suffix.lower() == ".csv" or path.exists()
        if registry.has("protocol", protocol) or not could_be_a_file:
            return None
    return path / "splits.csv" if path.is_dir() else path


def _propose(protocol: Plugin, samples: list[Sample], seed: int) -> list[Split]:
    labelled = [sample for sample in samples if sample.label is not None]
    offered = {"seed": seed, "unlabelled": [sample for sample in samples if sample.label is None]}
    takes = signature_of(protocol.function).parameters
    extras = {name: value for name, value in offered.items() if name in takes}
    with protocol.blamed():
        return [_listed(split) for split in protocol(labelled, **extras)]


def _listed(split: Split) -> Split:
    sides = {role: list(getattr(split, role)) for role in ROLES}
    if not all(isinstance(each, Sample) for side in sides.values() for each in side):
        raise TypeError("a Split must hold the samples themselves, and not their indices")
    return replace(split, **sides)  # type: ignore[arg-type]


def _chosen(proposed: list[Split], tasks: Sequence[str], protocol: str) -> list[Split]:
    offered = {split.name for split in proposed}
    if not tasks or not any(split.train for split in proposed):
        return proposed
    for task in tasks:
        if task not in offered:
            raise unknown(f"task of {protocol}", task, offered)
    return [split for split in proposed if split.name in tasks]


def _usable(proposed: list[Split]) -> tuple[list[Split], dict[str, str]]:
    """The splits that can be run, and why each task that has none is skipped."""
    splits = [_labelled(split) for split in proposed if split.train and split.test]
    running = {split.name for split in splits}
    skipped = {
        split.name: split.note or "it has no training or no test pages"
        for split in proposed
        if split.name not in running
    }
    return splits, skipped


def _labelled(split: Split) -> Split:
    """Sorted, and without unlabelled pages unless no test page has a label."""

    def known(samples: Sequence[Sample]) -> list[Sample]:
        return by_name([sample for sample in samples if sample.label is not None])

    def by_name(samples: Sequence[Sample]) -> list[Sample]:
        return sorted(samples, key=lambda sample: sample.name)

    test = known(split.test) or by_name(split.test)
    return replace(split, train=known(split.train), validation=known(split.validation), test=test)


def _check_enough(split: Split, classes: list[str], everything: list[Sample]) -> None:
    try:
        check_enough(split.train, classes)
    except HwdemogError as error:
        raise HwdemogError(f"{error} All the data has {class_counts(everything)}.") from None
