"""Takes the times, and prints the rows of the table."""

import statistics
import time
from collections.abc import Callable

Work = Callable[[], object]


def milliseconds(work: Work) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def medians(runs: int, *works: Work) -> list[float]:
    """Milliseconds. The works take turns, so that a busy moment slows them all alike."""
    rounds = [[milliseconds(work) for work in works] for _ in range(runs)]
    return [statistics.median(taken) for taken in zip(*rounds, strict=True)]


def row(measure: str, figure: float, target: str, basis: str = "") -> None:
    print(f"| {measure} | {figure:.2f} | {target} | {basis} |", flush=True)


def ratio(measure: str, over: float, under: float, target: str, unit: str = "ms") -> None:
    row(measure, over / under, target, f"{over:.1f} / {under:.1f} {unit}")
