"""Whole commands, timed against their yardsticks in one run. docs/performance.md has the method."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from itertools import count, pairwise
from pathlib import Path

OKSTRA, NATIVE_STATUS, OPENSPEC = (str(Path(argument).absolute()) for argument in sys.argv[1:4])
# The interpreter itself: a version manager's shim would make the yardstick slower than it is.
PYTHON = [sys.executable, "-c", "import argparse, hashlib, json, pathlib, subprocess"]
TASK_FOLDER = ".okstra/tasks/main/limits"
SIZES = (100, 1_000, 10_000, 100_000)

Work = Callable[[], object]


class Project:
    """A git repository with its own home, whose commands see no agent."""

    def __init__(self, folder: Path, name: str) -> None:
        self.root = folder / name / "shop"
        self.home = folder / name / "home"
        for made in (self.root, self.home):
            made.mkdir(parents=True)
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "OKSTRA_HOME": str(self.home),
            "OPENSPEC_TELEMETRY": "0",
        }
        (self.root / "limit.py").write_text("LIMIT = 100\n")
        self.run(["git", "init", "-q"])

    def run(self, command: Sequence[str]) -> str:
        return subprocess.check_output(
            command, cwd=self.root, env=self.environment, stderr=subprocess.DEVNULL, text=True
        )

    def okstra(self, line: str) -> str:
        return self.run([OKSTRA, *line.split(), "--json"])

    def frame(self, task: str, workers: Sequence[str] = ("scout",)) -> None:
        roster = " ".join(f"--worker {worker}" for worker in workers)
        self.okstra(f"prepare {task} --task-type discussion --discussion-start limit {roster}")
        self.okstra(f"discussion confirm-subject {task} --subject limit --question which")

    def publish(self, task: str) -> None:
        self.frame(task)
        self.okstra(f"discussion research {task}")
        while question := json.loads(self.okstra(f"discussion status {task}"))["nextQuestion"]:
            self.okstra(f"discussion answer {task} --question {question['id']} --defer")
        self.okstra(f"discussion add-requirement {task} --text limit")
        self.okstra(f"discussion add-scope {task} --kind in-scope --text api")
        last = json.loads(self.okstra(f"discussion add-scope {task} --kind excluded --text rest"))
        words = "--direction count --risk-confirmation yes"
        self.okstra(f"discussion confirm-completion {task} --draft-version {last['draftVersion']} {words}")
        self.okstra(f"discussion follow-up-brief {task} --follow-up api")

    def fill(self, records: int) -> Path:
        """Copies one real decision under new ids: recording 100,000 one by one would take hours."""
        self.frame("limits")
        decision = json.loads(self.okstra("discussion decide --text first"))["record"]
        log = self.root / TASK_FOLDER / "discussion/records.jsonl"
        with log.open("a") as lines:
            for seq in range(4, records + 1):
                text = f"Decision {seq}: each client may send this many requests in a minute, and no more."
                lines.write(json.dumps(decision | {"id": f"D-{seq - 2:04}", "seq": seq, "text": text}) + "\n")
        return log

    def add_worker(self, name: str, findings: int, seconds: int) -> None:
        evidence = [{"path": "limit.py", "line": 1, "quote": "LIMIT = 100"}]
        found = [
            {"summary": f"Finding {number} of {name}", "evidence": evidence} for number in range(findings)
        ]
        reply = self.home / f"{name}.json"
        reply.write_text(json.dumps({"findings": found, "verdicts": []}))
        with (self.home / "config.toml").open("a") as config:
            config.write(f'[workers.{name}]\ncommand = ["sh", "-c", "sleep {seconds}; cat {reply}"]\n')

    def peak_megabytes(self, line: str) -> float:
        # GNU time starts it, because a child of this large process would count our memory as its own.
        printed = self.run(["/usr/bin/time", "-o", "/dev/stdout", "-f", "\n%M", OKSTRA, *line.split()])
        return int(printed.split()[-1]) / 1000


def medians(runs: int, *works: Work) -> list[float]:
    """Milliseconds. The works take turns, so that a busy moment slows them all alike."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(runs):
        for work, taken in zip(works, times, strict=True):
            started = time.perf_counter()
            work()
            taken.append((time.perf_counter() - started) * 1000)
    return [statistics.median(taken) for taken in times]


def row(measure: str, figure: float, target: str, basis: str) -> None:
    print(f"| {measure} | {figure:.2f} | {target} | {basis} |", flush=True)


def ratio(measure: str, over: float, under: float, target: str) -> None:
    row(measure, over / under, target, f"{over:.1f} / {under:.1f} ms")


def command(project: Project, line: str) -> Work:
    numbers = count()
    return lambda: project.okstra(line.format(next(numbers)))


def against_others(folder: Path, small: Project) -> None:
    many = Project(folder, "many")
    for number in range(100):
        many.publish(f"task-{number}")
    many.run([OPENSPEC, "init", "--tools", "none"])
    many.run([OPENSPEC, "new", "change", "limits"])
    status, python, openspec, check = medians(
        21,
        command(small, "discussion status"),
        lambda: small.run(PYTHON),
        lambda: many.run([OPENSPEC, "status", "--change", "limits"]),
        command(many, "discussion check"),
    )
    decide, python_again = medians(
        21, command(small, "discussion decide --text new-{}"), lambda: small.run(PYTHON)
    )
    ratio("Python's start / `status`, 100 records", python, status, "5 or more")
    ratio("Python's start / `decide`, 100 records", python_again, decide, "4 or more")
    ratio("`openspec status` / `status`, 100 records", openspec, status, "50 or more")
    ratio("`openspec status` / `check`, 100 discussions", openspec, check, "over 1")


def growth(projects: dict[int, Project]) -> None:
    for verb, line in (("status", "status"), ("verify", "verify"), ("decide", "decide --text grown-{}")):
        times = medians(7, *(command(project, f"discussion {line}") for project in projects.values()))
        for (fewer, shorter), (more, longer) in pairwise(zip(projects, times, strict=True)):
            if fewer > SIZES[0] or verb == "status":
                ratio(
                    f"`{verb}`, {more:,} / {fewer:,} records",
                    longer,
                    shorter,
                    "4 or less" if fewer == SIZES[0] else "12 or less",
                )
    large = projects[10_000]
    native = [NATIVE_STATUS, TASK_FOLDER, "shop:main:limits"]
    component, natively = medians(11, command(large, "discussion status"), lambda: large.run(native))
    ratio("Component / native, `status`, 10,000 records", component, natively, "1.4 or less")


def cycle(project: Project, workers: Sequence[str], runs: int) -> Work:
    tasks = [f"{workers[0]}-{number}" for number in range(runs)]
    for task in tasks:
        project.frame(task, workers)
    return lambda: project.okstra(f"discussion research {tasks.pop()}")


def cycles(folder: Path) -> None:
    project, five = Project(folder, "cycles"), ["a", "b", "c", "d", "e"]
    for number in range(10_000):
        source = project.root / f"part{number // 100}/file{number}.py"
        source.parent.mkdir(exist_ok=True)
        source.write_text(f"def handle_{number}(request):\n    return request.size <= LIMIT_{number}\n" * 100)
    for name, findings, seconds in [
        ("hundred", 100, 0),
        ("thousand", 1000, 0),
        *((name, 1, 1) for name in five),
    ]:
        project.add_worker(name, findings, seconds)
    thousand, hundred = medians(5, cycle(project, ["thousand"], 5), cycle(project, ["hundred"], 5))
    ratio("A reply of 1,000 / 100 findings", thousand, hundred, "12 or less")
    whole, own, scout = medians(
        5,
        cycle(project, five, 5),
        lambda: project.run(["sh", "-c", "sleep 1; sleep 1"]),
        cycle(project, ["scout"], 5),
    )
    ratio("A cycle of five workers / their own time, 10,000 files", whole, own, "1.1 or less")
    row("A cycle of scout, 10,000 files, in seconds", scout / 1000, "under 2", "")


def search(folder: Path) -> None:
    project = Project(folder, "book")
    first = json.loads(project.okstra("memory add --text limit-WORDS-요청-한도"))["id"]
    entries = project.home / "memory-book/entries"
    entry = (entries / f"{first}.md").read_text()
    for number in range(9_998):
        copy = entry.replace(first, f"{number:016x}").replace("WORDS", f"{number % 97}-client-{number}")
        (entries / f"{number:016x}.md").write_text(copy)
    project.okstra("memory add --text which-indexes-the-copies")
    (taken,) = medians(11, command(project, "memory search limit-42-한도"))
    row("`memory search`, 10,000 entries, in ms", taken, "under 100", "")


def main() -> None:
    if not shutil.which("/usr/bin/time"):
        sys.exit("The benchmark needs GNU time at /usr/bin/time.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        projects = {size: Project(folder, str(size)) for size in SIZES}
        logs = {size: project.fill(size) for size, project in projects.items()}
        print("| Measure | Figure | Target | From |\n|---|---|---|---|")
        row(
            "Peak memory, `status`, 100 records, in MB",
            projects[100].peak_megabytes("discussion status"),
            "25 or less",
            "",
        )
        peak, log = projects[100_000].peak_megabytes("discussion status"), logs[100_000].stat().st_size / 1e6
        row("Peak memory / the log, 100,000 records", peak / log, "3 or less", f"{peak:.0f} / {log:.0f} MB")
        row("The binary, in MB", Path(OKSTRA).stat().st_size / 1e6, "25 or less", "")
        against_others(folder, projects[100])
        growth(projects)
        cycles(folder)
        search(folder)


if __name__ == "__main__":
    main()
