"""What a bench module hands to run.py, from its `figures()`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    key: str  # In build/bench.json.
    title: str
    value: float
    unit: str
    target: float | None = None  # The most it should be.
    peer: str = ""
    ceiling: float | None = None  # What the tests accept of a figure with no target, or over it.

    @property
    def budget(self) -> float | None:
        return self.target if self.ceiling is None else self.ceiling
