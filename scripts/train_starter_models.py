"""Train the models that ship with the package. The one argument is the CSAFE folder."""

import sys
from pathlib import Path

import hwdemog

CREDIT = (
    "CSAFE Handwriting Database: Crawford, Ray, Carriquiry, Kruse and Peterson (2019), Iowa State "
    "University, doi:10.25380/iastate.10062203. The method was developed on these pages."
)
TARGETS = {"gender": "gender", "age": "age:split=40", "handedness": "handedness"}
RESOURCES = Path(__file__).parent.parent / "hwdemog" / "resources"

for name, target in TARGETS.items():
    model = hwdemog.train(data=sys.argv[1], target=target, credit=CREDIT, progress=True)
    scores = model.card["validation"]["per_page"]
    auc, loss = scores["auc"], scores["balanced_log_loss"]["value"]
    print(f"{target}: AUC {auc['value']:.3f} ({auc['low']:.3f}-{auc['high']:.3f}), loss {loss:.3f}")
    path = RESOURCES / f"{name}.model"
    if auc["low"] > 0.5:
        model.save(path)
    else:
        path.unlink(missing_ok=True)
        print("  Not shipped: its interval does not clear chance.")
