"""Read what the page asks for. A request holds its files, and the server keeps none of them.

Beside its files, a request has a field `job`:

    {"pages": [{"file": 0, "name": "a.pdf", "frame": 1, "crop": [0, 0, 800, 600], "turn": 90}],
     "choice": 0, "prior": {"male": 0.3}}

`file` counts the request's files, and `choice` the server's models. A name is only ever shown.
"""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from flask import Request

from hwdemog.arrays import Json
from hwdemog.errors import HwdemogError
from hwdemog.images import MAX_PIXELS, Region, Source

MOST_PAGES = 20  # Of one writer, since all are in memory together.

_TURNS = range(0, 360, 90)


class Job(NamedTuple):
    sources: list[Source]
    choice: int
    prior: dict[str, float]


def uploads(request: Request) -> list[bytes]:
    files = [file.read() for file in request.files.getlist("file")]
    if not files:
        raise HwdemogError("The request holds no file.")
    return files


def read_job(request: Request, choices: int) -> Job:
    files = uploads(request)
    try:
        asked = json.loads(request.form["job"])
        job = Job(
            sources=[_source(page, files) for page in asked["pages"]],
            choice=_one_of(range(choices), asked.get("choice", 0)),
            prior={label: float(share) for label, share in asked.get("prior", {}).items()},
        )
    except ArithmeticError, AttributeError, KeyError, RecursionError, TypeError, ValueError:
        raise HwdemogError("The request cannot be understood. Reload the page.") from None
    if not 1 <= len(job.sources) <= MOST_PAGES:
        raise HwdemogError(f"Choose from 1 to {MOST_PAGES} pages as one writer's.")
    return job


def _source(page: Json, files: Sequence[bytes]) -> Source:
    frame = page.get("frame")
    crop = page.get("crop")
    return Source(
        str(page["name"]),
        frame=None if frame is None else _one_of(range(MAX_PIXELS), frame),
        content=files[_one_of(range(len(files)), page["file"])],
        region=None if crop is None else _region(*crop),
        turn=_one_of(_TURNS, page.get("turn", 0)),
    )


def _region(x: Any, y: Any, width: Any, height: Any) -> Region:
    corner = (_one_of(range(MAX_PIXELS), each) for each in (x, y))
    size = (_one_of(range(1, MAX_PIXELS), each) for each in (width, height))
    return Region(*corner, *size)


def _one_of(allowed: range, value: Any) -> int:
    if type(value) is not int or value not in allowed:
        raise ValueError(value)
    return value
