"""How often intervals hold the truth, on synthetic features. It takes about three minutes."""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from simulation import World, rates

from hwdemog.reports.table import Table, markdown

SHOWN = ("accuracy", "balanced_accuracy", "auc", "log_loss")
WORLDS = {
    "One split, 100 test writers": World(200, 1.5, folds=1),
    "One split, 13 test groups": World(200, 1.5, folds=1, groups=26),
    "cv, 100 writers": World(100, 1.5),
    "cv, no signal": World(100, 0),
    "cv, strong signal": World(100, 2.8),
    "cv, 13 groups": World(120, 1.5, groups=13),
    "cv 3x, 17 against 143 writers": World(160, 1.7, rare=0.105, pages=1, repeats=3),
}

if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        # These seeds played no part in the design of the intervals.
        results = pool.map(partial(rates, seeds=range(1000, 1500)), WORLDS.values())
    rows = [
        [name, *(" / ".join(f"{100 * own[metric]:.1f}" for metric in SHOWN) for own in result)]
        for name, result in zip(WORLDS, results, strict=True)
    ]
    header = ["Synthetic case", "Intervals that cover, %", "Equal methods found to differ, %"]
    print(markdown(Table(" / ".join(SHOWN), header, rows)))
