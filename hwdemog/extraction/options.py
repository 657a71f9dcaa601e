"""How to do the work. None of this changes a result."""

import os
from dataclasses import dataclass, replace
from typing import TypedDict

from hwdemog.errors import HwdemogError


@dataclass(frozen=True)
class Options:
    jobs: int | None = None  # None is every core that this process may use.
    cache: bool = True
    processes: bool | None = False  # None leaves it to the length of the batch.
    scheduler: str | None = None
    progress: bool = False

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise HwdemogError(f"jobs must be 1 or more, not {self.jobs}.")
        if self.processes and self.scheduler:
            raise HwdemogError("Choose local processes or a scheduler, not both.")

    @property
    def threads(self) -> int:
        return self.jobs or os.process_cpu_count() or 1

    def on_threads(self) -> Options:
        """For a function of our own that is no named plugin, and so is unknown to workers."""
        return replace(self, processes=False, scheduler=None)

    def bar(self, description: str) -> str | None:
        """The title of a progress bar, if one is wanted."""
        return description if self.progress else None


class Work(TypedDict, total=False):
    """`Options` as keyword arguments."""

    jobs: int | None
    cache: bool
    processes: bool | None
    scheduler: str | None
    progress: bool
