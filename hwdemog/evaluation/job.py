"""What a run is asked to do: by the user, or by the folder of an earlier run."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hwdemog import defaults
from hwdemog.data import DataArg, DataSet, Split, load_data, target_name, usable_labels
from hwdemog.errors import HwdemogError, some
from hwdemog.evaluation.folder import load_run
from hwdemog.evaluation.plan import Plan
from hwdemog.evaluation.planning import ProtocolArg, make_plan
from hwdemog.evaluation.run import Run
from hwdemog.files import PathArg
from hwdemog.learning import Method
from hwdemog.plugins import registry
from hwdemog.plugins.registry import PluginArg

Parts = Mapping[str, Any]  # Keywords of `Method.named`.


@dataclass(frozen=True)
class Job:
    method: Method
    data: DataArg
    target: PluginArg
    protocol: ProtocolArg
    seed: int
    earlier: Run | None = None  # The run that this one replays.

    def plan(self) -> Plan:
        if self.earlier is None:
            return make_plan(load_data(self.data), self.target, self.protocol, self.seed)
        data = load_data(self.data) if self.data else _data_of(self.earlier)
        target = _same_kind(self.target, data, self.earlier)
        return _as_planned_then(make_plan(data, target, self.protocol, self.seed), self.earlier)


def make_job(
    parts: Parts,
    data: DataArg,
    target: PluginArg | None,
    protocol: ProtocolArg | None,
    seed: int | None,
    replay: PathArg | None,
) -> Job:
    """What is not given is as in the run folder `replay`, or else has its default."""
    if replay is None:
        target = target or defaults.TARGET
        return Job(Method.named(**parts), data, target, protocol or defaults.PROTOCOL, seed or 0)

    earlier = load_run(replay)
    settings = earlier.summary["settings"]
    given = {name: part for name, part in parts.items() if part}
    method = _method_of(earlier, given, replay)
    asked = {name: method.record()[name] for name in given}
    asked |= {"target": target and target_name(target), "seed": seed}
    asked |= {"protocol": protocol and _protocol_name(protocol)}
    contradictions = list(_contradictions(asked, settings | earlier.summary["method"]))
    if contradictions:
        raise HwdemogError(
            f"--replay repeats {replay} as it was, and {some(contradictions)}. Leave that out, or "
            f"try something else on the same splits with --protocol {replay}."
        )
    splits = Path(replay, "splits.csv")
    return Job(method, data, target or settings["target"], splits, settings["seed"], earlier)


def _method_of(earlier: Run, given: Parts, folder: PathArg) -> Method:
    """The given parts stand in for their names, which is how a bare function comes back."""
    if earlier.summary["method"] is None:
        raise HwdemogError(f"{folder} is made of other runs. Replay each of those.")
    try:
        return Method.named(**(earlier.summary["method"] | given))
    except TypeError:
        raise HwdemogError(f"This hwdemog cannot read the method of {folder}.") from None
    except HwdemogError as error:
        raise HwdemogError(f"Cannot replay {folder}: {error}{_plugin_advice(earlier)}") from None


def _plugin_advice(earlier: Run) -> str:
    paths = [file["path"] for file in earlier.summary["plugin_files"]]
    if not paths:
        return ""
    return (
        f" That run loaded {some(paths)}. A run folder cannot make hwdemog run a file: "
        "if you trust it, give it as --plugin."
    )


def _protocol_name(protocol: ProtocolArg) -> str:
    return registry.resolve("protocol", protocol).spec if callable(protocol) else str(protocol)


def _contradictions(asked: Parts, saved: Parts) -> Iterator[str]:
    for name, value in asked.items():
        if value is not None and not same_part(value, saved.get(name)):
            yield f"its --{name} was {spelled(saved.get(name))}, not {spelled(value)}"


def same_part(first: object, second: object) -> bool:
    """Whether two records of one part of a method agree. A feature file may have moved."""
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_same_feature, first, second, strict=True))
    return first == second


def _same_feature(first: str, second: str) -> bool:
    return first == second or (registry.is_feature_file(first) and registry.is_feature_file(second))


def spelled(part: object) -> str:
    """A part of a recorded method, for a message."""
    if isinstance(part, list):
        return " + ".join(part) or "none"
    return "none" if part is None else str(part)


def _data_of(earlier: Run) -> DataSet:
    try:
        return load_data(earlier.summary["data"]["sources"])
    except HwdemogError as error:
        advice = "Say where that run's data is now, with --data."
        raise HwdemogError(f"{error} {advice}{_plugin_advice(earlier)}") from None


def _same_kind(target: PluginArg, data: DataSet, earlier: Run) -> PluginArg:
    """Release 0.1 made classes of ages that are now taken as numbers."""
    try:
        samples = usable_labels(data.samples, target)
    except HwdemogError as error:
        raise HwdemogError(f"{error}{_plugin_advice(earlier)}") from None
    numeric_now = any(sample.value is not None for sample in samples)
    if not isinstance(target, str) or numeric_now != bool(earlier.classes):
        return target
    separator = "," if ":" in target else ":"
    return f"{target}{separator}numeric={'false' if earlier.classes else 'true'}"


def _as_planned_then(plan: Plan, earlier: Run) -> Plan:
    """With what splits.csv does not hold: how they were made, and which pages had views."""

    def described(split: Split) -> Split:
        task = earlier.tasks[split.name]
        return replace(split, note=task["split"], official=task["official_split"])

    return replace(
        plan,
        protocol=earlier.summary["settings"]["protocol"],
        splits=[described(split) for split in plan.splits],
        viewed=earlier.summary.get("viewed"),
    )
