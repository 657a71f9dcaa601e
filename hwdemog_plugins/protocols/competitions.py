"""The three competitions on QUWI, as Gattal et al. (2018) describe them."""

from collections.abc import Iterator, Sequence

from hwdemog import Sample, Split
from hwdemog.data import natural_order
from hwdemog_plugins.protocols.writers import draw, from_column, having, task


def icdar2013(
    samples: Sequence[Sample], unlabelled: Sequence[Sample] = (), *, seed: int = 0
) -> Iterator[Split]:
    """ICDAR 2013: QUWI writers 1-282 train and 283-475 test, with two pages a script."""
    numbered = [s for s in (*samples, *unlabelled) if s.database == "quwi" and s.writer.isdecimal()]
    train = [sample for sample in numbered if int(sample.writer) <= 282]
    test = [sample for sample in numbered if 283 <= int(sample.writer) <= 475]
    if train and test:
        found = len({sample.writer for sample in train + test})
        note = "As in the competition, writers 1-282 train and 283-475 test."
        note += f" Only {found} of the 475 are in the data." * (found < 475)
        return _five_tasks(Split("all", train, test, note=note, official=found == 475))
    return _five_tasks(from_column(samples) or draw(samples, (282, 0, 193), seed))


def icdar2015(samples: Sequence[Sample], *, seed: int = 0) -> Iterator[Split]:
    """ICDAR 2015: 300 / 100 / 100 writers, with one page a script."""
    pages = _one_page_a_script(samples)
    return _five_tasks(from_column(pages) or draw(pages, (300, 100, 100), seed))


def icfhr2016(samples: Sequence[Sample], *, seed: int = 0) -> Iterator[Split]:
    """ICFHR 2016: 500 / 250 / 250 writers, with one page a script."""
    pages = _one_page_a_script(samples)
    return _five_tasks(from_column(pages) or draw(pages, (500, 250, 250), seed))


def _five_tasks(writers: Split) -> Iterator[Split]:
    arabic, english = having(script="arabic"), having(script="english")
    yield task("mixed", writers, having())
    yield task("arabic", writers, arabic)
    yield task("english", writers, english)
    yield task("arabic_to_english", writers, arabic, english)
    yield task("english_to_arabic", writers, english, arabic)


def _one_page_a_script(samples: Sequence[Sample]) -> list[Sample]:
    """The fixed text, or else the first page there is."""
    best: dict[tuple[str, str, str], Sample] = {}
    for s in sorted(samples, key=lambda s: (s.text != "fixed", natural_order(s.page))):
        best.setdefault((s.database, s.writer or s.name, s.script), s)
    chosen = set(best.values())
    return [sample for sample in samples if sample in chosen]
