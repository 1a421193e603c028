"""`okstra run`, from an approved plan to a verified branch."""

import json
import os
import statistics
import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path

import replay
from crew import MOST_STAGES, Crew, require_accepted
from project import Cost, Project, Setting
from timing import milliseconds, ratio, row

TASK = "limits"
EXECUTOR_SECONDS = 4
# What a project has beside its tests, where the files are not what is measured.
FEW_FILES = 100


@cache
def source(setting: Setting, files: int) -> Path:
    """A repository of so many files of about 1 kB, a hundred to a folder."""
    project = Project(setting, f"source-{files}").create()
    stream = ["commit refs/heads/main\ncommitter bench <bench@example.invalid> 0 +0000\ndata 0\n"]
    for number in range(files):
        text = f"def handle_{number}(request):\n    return request.size <= LIMIT_{number}\n" * 16
        stream.append(f"M 100644 inline src/{number // 100}/file{number}.py\ndata {len(text)}\n{text}\n")
    words = ["git", "fast-import", "--quiet"]
    subprocess.run(
        words, input="".join(stream).encode(), cwd=project.root, env=project.environment, check=True
    )
    return project.root


def approved(setting: Setting, files: int, stages: int, executor_seconds: int = 0) -> Crew:
    """A new project each time, in the same place and with the same commits."""
    project = Project(setting, f"files-{files}-stages-{stages}").create()
    project.run(["git", "-c", "fetch.unpackLimit=1", "pull", "-q", source(setting, files), "main"])
    crew = Crew(project, stages, executor_seconds)
    crew.approve(TASK, "--about 'Limit the requests'")
    # The timed command is not to wait for the disk to take what was only prepared.
    os.sync()
    return crew


def build(crew: Crew, flags: str = "") -> Cost:
    cost = crew.project.cost(f"run {TASK} {flags} --json")
    require_accepted(json.loads(cost.printed))
    return cost


def side_by_side(setting: Setting) -> None:
    whole, alone = [], []
    for _ in range(3):
        crew = approved(setting, FEW_FILES, 4, EXECUTOR_SECONDS)
        whole.append(build(crew, "--jobs 4").milliseconds)
        alone.append(one_executor(crew))
    measure = f"Four stages with `--jobs 4` / one executor of {EXECUTOR_SECONDS} s"
    ratio(measure, statistics.median(whole), statistics.median(alone), "2 or less; aim for 1.4")


def one_executor(crew: Crew) -> float:
    return milliseconds(
        lambda: crew.project.run(crew.command, OKSTRA_WORKER_DUTY="implement", OKSTRA_STAGE="1")
    )


def run_script(crew: Crew, script: Path, branch: str, head: str) -> float:
    taken = milliseconds(lambda: crew.project.run(["sh", script]))
    if crew.project.run(["git", "rev-parse", branch]).strip() != head:
        raise RuntimeError(f"{script} has not built what okstra has.")
    return taken


def against_a_script(setting: Setting) -> None:
    def fresh() -> Crew:
        return approved(setting, 10_000, 1)

    status, calls = replay.record(fresh(), f"run {TASK}")
    require_accepted(status)
    of_okstra, of_script = [], []
    for _ in range(5):
        of_okstra.append(build(fresh()).milliseconds)
        script = replay.write_script(calls, setting.folder / "script")
        of_script.append(run_script(fresh(), script, status["branch"], status["head"]))
    whole, bare = statistics.median(of_okstra), statistics.median(of_script)
    ratio("One stage / a shell script of the same commands, 10,000 files", whole, bare, "1.15 or less")
    of_git = sum(call.words[0] == "git" for call in calls)
    basis = f"{of_git} git commands, {len(calls) - of_git} workers and checks"
    row("What okstra adds to that script, in ms", whole - bare, "", basis)


def growth(what: str, runs: int, larger: Callable[[], Crew], smaller: Callable[[], Crew]) -> None:
    """The smaller one runs before and after each run of the larger."""
    small, large = [build(smaller())], []
    for _ in range(runs):
        large.append(build(larger()))
        small.append(build(smaller()))
    times = [statistics.median(cost.milliseconds for cost in costs) for costs in (large, small)]
    peaks = [statistics.median(cost.peak_megabytes for cost in costs) for costs in (large, small)]
    ratio(f"Time, {what}", times[0], times[1], "12 or less")
    ratio(f"Peak memory, {what}", peaks[0], peaks[1], "12 or less", "MB")


def ten_times_the_files(setting: Setting) -> None:
    what = "one stage, 100,000 / 10,000 files"
    growth(what, 1, lambda: approved(setting, 100_000, 1), lambda: approved(setting, 10_000, 1))


def ten_times_the_stages(setting: Setting) -> None:
    few = MOST_STAGES // 10
    what = f"{MOST_STAGES} / {few} stages"
    growth(
        what, 2, lambda: approved(setting, FEW_FILES, MOST_STAGES), lambda: approved(setting, FEW_FILES, few)
    )
