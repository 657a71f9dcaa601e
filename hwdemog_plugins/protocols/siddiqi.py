"""The experiments of Siddiqi et al. (2015), Tables 4 to 8."""

from collections.abc import Collection, Iterator, Sequence
from itertools import permutations, product

from hwdemog import HwdemogError, Sample, Split
from hwdemog.data import natural_order
from hwdemog_plugins.protocols.writers import Pick, draw, from_column, having, task

_LATIN = {"english", "french"}


def quwi(samples: Sequence[Sample], *, seed: int = 0) -> Iterator[Split]:
    """2015 on QUWI: 300 / 75 / 100 writers; all pages, by text, by script and across scripts."""
    writers = from_column(samples) or draw(samples, (300, 75, 100), seed)
    yield task("all", writers, having())
    for script in ("english", "arabic"):
        yield task(f"{script}_text_dependent", writers, having(script=script, text="fixed"))
        yield task(f"{script}_text_independent", writers, having(script=script, text="free"))
    yield from _script_tasks(writers, "english")


def mshd(samples: Sequence[Sample]) -> Iterator[Split]:
    """2015 on MSHD: the first 42 writers train and the last 42 test, in the same tasks."""
    ids = sorted({sample.unit for sample in samples}, key=natural_order)
    half = min(42, len(ids) // 2)
    first, last = set(ids[:half]), set(ids[len(ids) - half :])
    official = len(ids) == 84 and all(sample.database == "mshd" for sample in samples)
    note = "As in the paper, the" if official else "Not the official split: the"
    note += f" first {half} of {len(ids)} by id train, and the last {half} test."
    train, test = ([s for s in samples if s.unit in side] for side in (first, last))
    writers = Split("all", train, test, note=note, official=official)

    yield task("all", writers, having())
    for script in ("french", "arabic"):
        texts = sorted({_text(s) for s in samples if s.script == script} - {""}, key=natural_order)
        for one_text in [[text] for text in texts] or [[]]:
            yield task(f"{script}_text_dependent", writers, _texts(script, one_text))
        halves = _texts(script, texts[: len(texts) // 2]), _texts(script, texts[len(texts) // 2 :])
        for one, other in permutations(halves):
            yield task(f"{script}_text_independent", writers, one, other)
    yield from _script_tasks(writers, "french")


def cross_database(samples: Sequence[Sample]) -> Iterator[Split]:
    """All of one database trains and all of another tests, in each alphabet that they share."""
    scripts: dict[str, set[str]] = {}
    for sample in samples:
        scripts.setdefault(sample.database, set()).add(sample.script)
    if len(scripts) < 2:
        raise HwdemogError("cross_database needs two databases: give --data twice.")
    note = "All of one database trains, and all of the other tests."
    for source, goal in permutations(sorted(scripts, reverse=True), 2):
        pairs = product(sorted(scripts[source]), sorted(scripts[goal]))
        shared = [pair for pair in pairs if all(pair) and (pair[0] == pair[1] or {*pair} <= _LATIN)]
        for one, other in shared:
            train = having(database=source, script=one)(samples)
            test = having(database=goal, script=other)(samples)
            yield Split(f"{source}_{one}_to_{goal}_{other}", train, test, note=note)
        if not shared:
            train, test = (having(database=name)(samples) for name in (source, goal))
            yield Split(f"{source}_to_{goal}", train, test, note=f"{note} They share no script.")


def _script_tasks(writers: Split, latin: str) -> Iterator[Split]:
    for script in (latin, "arabic"):
        yield task(script, writers, having(script=script))
    for one, other in permutations((latin, "arabic")):
        yield task(f"{one}_to_{other}", writers, having(script=one), having(script=other))


def _text(sample: Sample) -> str:
    return sample.page or sample.text  # In MSHD every writer's page i has the same text.


def _texts(script: str, texts: Collection[str]) -> Pick:
    return lambda samples: [s for s in samples if s.script == script and _text(s) in texts]
