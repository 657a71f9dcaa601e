"""How well `robust` finds the handwriting: python benchmarks/cleaning.py DATA [PART...]

DATA holds csafe/, hhd/, iamondb/ and wild/. The parts are conditions, fonts, forms and clean. The
last needs --release, the Python of an environment that has hwdemog 0.1.0.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from held_out import TRAITS, outcomes, trainer
from matplotlib import font_manager
from PIL import Image
from scipy import ndimage

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from conditions import CONDITIONS, POOR_SCANS, blurred
from typeset import FACES, typeset

import hwdemog
from hwdemog.data import load_data
from hwdemog.images import Scan, find_pages
from hwdemog.reports.table import Table, markdown

RELEASED = Path(__file__).parent.parent / "tests/fixtures/release_0_1/models"
IN_POOR_SCANS = ("prompt, upright", "prompt, italic", "squares")
HANDWRITING_FONTS = ("Breip", "Comic Neue", "Dancing Script", "DkgHandwriting", "Humor Sans")

# The rows between which each form holds handwriting and no print. Model-labelled.
FORMS = {
    "form_038.jpg": (880, 2800),
    "form_093.jpg": (660, 2740),
    "form_098.jpg": (660, 2740),
    "form_104.jpg": (660, 2740),
    "form_107.jpg": (690, 2740),
}

_IN_RELEASE = Path(__file__).with_name("cleaning_in_release.py")


def prepared(grey, prepare="robust"):
    """The page, or None if it is refused."""
    try:
        return hwdemog.read_page(grey, prepare)
    except hwdemog.PageError:
        return None


def conditions(options):
    """Models that never saw these writers, on their pages as they are and as altered."""
    samples = load_data(options.data / "csafe").samples
    one_each = list({sample.writer: sample for sample in samples}.values())
    order = np.random.default_rng(options.seed).permutation(len(one_each))
    tested = [one_each[i] for i in order[: options.pages]]
    unseen = {sample.writer for sample in tested}
    models = trainer(options.data / "csafe")([s for s in samples if s.writer not in unseen])
    greys = [sample.source.grey() for sample in tested]

    def under(change):
        chances = (np.random.default_rng([options.seed, i]) for i in range(len(greys)))
        return outcomes(models, map(Scan, map(change, greys, chances, strict=True)))

    def row(name, change, before):
        answered, odds = under(change)
        moves = np.ma.masked_invalid(np.abs(odds - before)).mean(axis=0).filled(np.nan)
        cells = [name, f"{answered.mean(axis=0).min():.0%}", *(f"{move:.2f}" for move in moves)]
        print(*cells, sep="\t", file=sys.stderr)
        return cells

    def wanted(name):
        return not options.only or any(word in name for word in options.only)

    answered, clean = under(lambda grey, rng: grey)
    rows = [["as it is", f"{answered.mean(axis=0).min():.0%}", *[""] * len(models)]]
    rows += [row(name, change, clean) for name, change in CONDITIONS.items() if wanted(name)]
    for quality, scan in POOR_SCANS.items():
        names = [name for name in IN_POOR_SCANS if wanted(f"{name}, {quality}")]
        if names:
            _, scanned = under(lambda grey, rng, scan=scan: scan(grey))
            rows += [row(f"{n}, {quality}", _chain(CONDITIONS[n], scan), scanned) for n in names]
    header = ["Condition", "Answered", *(f"{trait}: mean move" for trait in TRAITS)]
    notes = [
        f"{len(greys)} CSAFE pages by as many writers. Moves are in log odds, from the same page "
        "without the condition; in a poor scan, from the same scan without it."
    ]
    return Table("Conditions", header, rows, notes)


def _chain(condition, scan):
    return lambda grey, rng: scan(condition(grey, rng))


def fonts(options):
    """Pages with no handwriting on them. Handwriting fonts count only if they are installed."""
    installed = sorted(font_manager.fontManager.ttflist, key=lambda font: font.fname)
    hands = [font.fname for font in installed if font.name in HANDWRITING_FONTS]
    scans = {"300 dpi": lambda grey: blurred(grey, 0.6), **POOR_SCANS}
    rows = []
    for style, faces in {**FACES, "handwriting fonts": hands}.items():
        pages = [typeset(2400, 10, face, 64, seed=i) for i, face in enumerate(faces)]
        refused = [sum(prepared(scan(page)) is None for page in pages) for scan in scans.values()]
        rows.append([style, *(f"{count} of {len(pages)}" for count in refused)])
    return Table("Pages of print that are refused", ["Fonts", *scans], rows)


def forms(options):
    """Of the dark pixels on each side of the cuts, the share that is kept."""
    rows = []
    for name, (top, bottom) in FORMS.items():
        grey = find_pages([options.data / "wild" / name])[0].grey()
        dark = hwdemog.read_page(grey, "paper").ink.copy()
        edge = grey.shape[1] // 40  # The scanner's shadow is neither.
        dark[:, :edge] = False
        kept = _near(hwdemog.read_page(grey).ink_in_image())
        written = np.zeros_like(dark)
        written[top:bottom] = True
        shares = kept[dark & ~written].mean(), kept[dark & written].mean()
        rows.append([name, *(f"{share:.1%}" for share in shares)])
    return Table("Forms", ["Form", "Print kept", "Handwriting kept"], rows)


def _near(ink):
    """The ink and one pixel round it, so that strokes are compared and not their edges."""
    return ndimage.maximum_filter(ink, 3)


def clean(options):
    """Clean pages against the release: the strokes that are kept, and its models' log odds."""
    models = [hwdemog.load_model(RELEASED / f"starter_{name}.model") for name in ("gender", "age")]
    rows = []
    notes = []
    for folder in ("csafe", "hhd", "iamondb"):
        paths = sorted((options.data / folder / "pages").iterdir())[:: options.every]
        kept = {"robust": [], models[0].preparation.spec: []}
        moves = []
        for path, ink, then in _released(options.release, paths, odds=folder == "csafe"):
            for prepare, shares in kept.items():
                page = prepared(path, prepare)
                shares.append(_near(page.ink_in_image())[ink].mean() if page else 0)
            if page and len(then):
                moves.append(np.abs(outcomes(models, [page])[1][0] - then))
        for prepare, shares in kept.items():
            whole = np.greater_equal(shares, 0.98)
            share = f"{whole.sum()} ({whole.mean():.1%})"
            rows.append([folder, prepare, str(len(shares)), share, f"{min(shares):.1%}"])
        if moves:
            notes += [
                f"On {folder}, the released {model.target} model's log odds move by "
                f"{np.median(own):.3f} in the median and {own.max():.2f} at worst."
                for model, own in zip(models, np.transpose(moves), strict=True)
            ]
    header = ["Data", "Preparation", "Pages", "Keep 98% of the strokes", "Least kept"]
    return Table("Clean pages", header, rows, notes, labels=2)


def _released(python, paths, odds):
    """Each page that the release accepts, with the ink that it keeps and any log odds."""
    with tempfile.TemporaryDirectory() as scratch:
        command = [python, _IN_RELEASE.resolve(), *(["--odds"] if odds else [])]
        names = "\n".join(str(path.resolve()) for path in paths)
        subprocess.run(command, input=names, text=True, cwd=scratch, check=True)
        for i, path in enumerate(paths):
            if Path(scratch, f"{i}.png").exists():
                ink = np.asarray(Image.open(Path(scratch, f"{i}.png")).convert("L")) > 0
                yield path, ink, np.load(Path(scratch, f"{i}.npy"))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (conditions, fonts, forms, clean)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--release", type=Path, help="the Python that has hwdemog 0.1.0")
    parser.add_argument("--pages", type=int, default=30, help="how many pages meet each condition")
    parser.add_argument("--seed", type=int, default=100, help="picks the pages, fonts and papers")
    parser.add_argument("--only", action="append", help="conditions with this in their name")
    parser.add_argument("--every", type=int, default=1, help="take every nth clean page")
    options = parser.parse_args()
    chosen = options.parts or [name for name in parts if name != "clean" or options.release]
    if not set(chosen) <= set(parts):
        parser.error(f"The parts are {', '.join(parts)}.")
    if "clean" in chosen and not options.release:
        parser.error("clean needs --release.")
    for name in chosen:
        print(markdown(parts[name](options)), flush=True)
