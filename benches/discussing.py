"""One discussion's commands as its log grows, its cycles of research, and the Memory Book."""

import json
import sys
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from project import EVIDENCE, Project, Setting
from timing import Work, medians, ratio, row

# The interpreter itself: a version manager's shim would make the yardstick slower than it is.
PYTHON = [sys.executable, "-c", "import argparse, hashlib, json, pathlib, subprocess"]
TASK_FOLDER = ".okstra/tasks/main/limits"
LOG = f"{TASK_FOLDER}/discussion/records.jsonl"
SIZES = (100, 1_000, 10_000, 100_000)


def with_records(setting: Setting, size: int) -> Project:
    """Copies one real decision under new ids: recording 100,000 one by one would take hours."""
    project = Project(setting, f"records-{size}").create()
    project.frame("limits")
    decision = project.okstra("discussion decide --text first")["record"]
    with (project.root / LOG).open("a") as lines:
        for seq in range(4, size + 1):
            text = f"Decision {seq}: each client may send this many requests in a minute, and no more."
            lines.write(json.dumps(decision | {"id": f"D-{seq - 2:04}", "seq": seq, "text": text}) + "\n")
    return project


def footprint(small: Project, large: Project) -> None:
    row(
        "Peak memory, `status`, 100 records, in MB",
        small.cost("discussion status").peak_megabytes,
        "25 or less",
    )
    peak, log = large.cost("discussion status").peak_megabytes, (large.root / LOG).stat().st_size / 1e6
    ratio("Peak memory / the log, 100,000 records", peak, log, "3 or less", "MB")
    row("The binary, in MB", small.setting.okstra.stat().st_size / 1e6, "25 or less")


def against_others(small: Project) -> None:
    openspec = small.setting.openspec
    small.run([openspec, "init", "--tools", "none"])
    small.run([openspec, "new", "change", "limits"])
    status, python, of_openspec = medians(
        21,
        small.command("discussion status"),
        lambda: small.run(PYTHON),
        lambda: small.run([openspec, "status", "--change", "limits"]),
    )
    decide, python_again = medians(
        21, small.command("discussion decide --text new-{}"), lambda: small.run(PYTHON)
    )
    ratio("Python's start / `status`, 100 records", python, status, "5 or more")
    ratio("Python's start / `decide`, 100 records", python_again, decide, "4 or more")
    ratio("`openspec status` / `status`, 100 records", of_openspec, status, "50 or more")


def growth(projects: dict[int, Project]) -> None:
    for verb, line in (("status", "status"), ("verify", "verify"), ("decide", "decide --text grown-{}")):
        times = medians(7, *(project.command(f"discussion {line}") for project in projects.values()))
        for (fewer, shorter), (more, longer) in pairwise(zip(projects, times, strict=True)):
            if fewer > SIZES[0] or verb == "status":
                ratio(
                    f"`{verb}`, {more:,} / {fewer:,} records",
                    longer,
                    shorter,
                    "4 or less" if fewer == SIZES[0] else "12 or less",
                )
    large = projects[10_000]
    native: list[str | Path] = [large.setting.native_status, TASK_FOLDER, "shop:main:limits"]
    component, natively = medians(11, large.command("discussion status"), lambda: large.run(native))
    ratio("Component / native, `status`, 10,000 records", component, natively, "1.4 or less")


def records(setting: Setting) -> None:
    projects = {size: with_records(setting, size) for size in SIZES}
    footprint(projects[100], projects[100_000])
    against_others(projects[100])
    growth(projects)


def add_researcher(project: Project, name: str, findings: int, seconds: int) -> None:
    found = [{"summary": f"Finding {number} of {name}", "evidence": EVIDENCE} for number in range(findings)]
    reply = project.home / f"{name}.json"
    reply.write_text(json.dumps({"findings": found, "verdicts": []}))
    project.configure(f"workers.{name}", command=["sh", "-c", f"sleep {seconds}; cat {reply}"])


def cycle(project: Project, workers: Sequence[str], runs: int) -> Work:
    for number in range(runs):
        project.frame(f"{workers[0]}-{number}", workers)
    return project.command(f"discussion research {workers[0]}-{{}}")


def cycles(setting: Setting) -> None:
    project, five = Project(setting, "cycles").create(), ["a", "b", "c", "d", "e"]
    for number in range(10_000):
        source = project.root / f"part{number // 100}/file{number}.py"
        source.parent.mkdir(exist_ok=True)
        source.write_text(f"def handle_{number}(request):\n    return request.size <= LIMIT_{number}\n" * 100)
    for name, findings, seconds in [
        ("hundred", 100, 0),
        ("thousand", 1000, 0),
        *((name, 1, 1) for name in five),
    ]:
        add_researcher(project, name, findings, seconds)
    thousand, hundred = medians(5, cycle(project, ["thousand"], 5), cycle(project, ["hundred"], 5))
    ratio("A reply of 1,000 / 100 findings", thousand, hundred, "12 or less")
    whole, own, scout = medians(
        5,
        cycle(project, five, 5),
        lambda: project.run(["sh", "-c", "sleep 1; sleep 1"]),
        cycle(project, ["scout"], 5),
    )
    ratio("A cycle of five workers / their own time, 10,000 files", whole, own, "1.1 or less")
    row("A cycle of scout, 10,000 files, in seconds", scout / 1000, "under 2")


def search(setting: Setting) -> None:
    project = Project(setting, "search").create()
    first = project.okstra("memory add --text limit-WORDS-요청-한도")["id"]
    entries = project.home / "memory-book/entries"
    entry = (entries / f"{first}.md").read_text()
    for number in range(9_998):
        copy = entry.replace(first, f"{number:016x}").replace("WORDS", f"{number % 97}-client-{number}")
        (entries / f"{number:016x}.md").write_text(copy)
    project.okstra("memory add --text which-indexes-the-copies")
    (taken,) = medians(11, project.command("memory search limit-42-한도"))
    row("`memory search`, 10,000 entries, in ms", taken, "under 100")
