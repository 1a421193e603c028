"""Three scripted workers, and the tests of the project that they build in."""

import json
from pathlib import Path
from typing import Any

from project import EVIDENCE, Project

WORKERS = ("a", "b", "c")
# A plan can have no more.
MOST_STAGES = 50
# It reads every test in one shell, so that it costs about the same however many stages are built.
RUNNER = 'set -e\nfor test in tests/*.sh; do . "./$test"; done\n'
REQUIREMENT = "N-0001"


def stage(number: int) -> dict[str, object]:
    """It adds to a test that exists, so it meets the gate `old-tests` too."""
    return {
        "id": number,
        "title": f"Add part {number}",
        "files": [f"part_{number}.py"],
        "tests": [f"tests/test_{number}.sh"],
        "steps": ["Write the part, and test it"],
        "covers": [REQUIREMENT],
        "proof": f"sh tests/test_{number}.sh",
    }


def replies(stages: int) -> dict[str, object]:
    numbers = range(1, stages + 1)
    return {
        "research": {"findings": [{"summary": "There is one limit", "evidence": EVIDENCE}]},
        "merge": {},
        "discover": {
            "category": "feature",
            "next": "implementation-option-selection",
            "rationale": "Nothing is broken",
            "requirements": [{"text": "Allow 100 requests a minute", "verify": "One more is refused"}],
        },
        "options": {"options": [{"title": "Count", "summary": "For each client", "covers": [REQUIREMENT]}]},
        "plan": {"outcome": "plan-ready", "rollback": "Revert it", "stages": [stage(it) for it in numbers]},
        "verify": {
            "verdicts": [
                {"finding": f"P-{it:03}", "verdict": "agree", "reason": "It works"} for it in numbers
            ]
        },
        "implement": {"status": "done", "summary": "It is built"},
        "review": {
            "requirements": [{"id": REQUIREMENT, "verdict": "met", "reason": "It is", "evidence": EVIDENCE}]
        },
    }


class Crew:
    """Plans independent stages, builds each honestly, and objects to nothing. It commits the tests."""

    def __init__(self, project: Project, stages: int, executor_seconds: int = 0) -> None:
        self.project = project
        # Workers and checks can write here from within the sandbox.
        self.writable = project.folder / "writable"
        prepared = project.folder / "replies"
        for made in (self.writable, prepared, project.root / "tests"):
            made.mkdir()
        for duty, reply in replies(stages).items():
            (prepared / f"{duty}.json").write_text(json.dumps(reply))
        self.command = [
            "sh",
            str(Path(__file__).with_name("worker.sh")),
            str(prepared),
            str(executor_seconds),
        ]
        for name in WORKERS:
            project.configure(f"workers.{name}", command=self.command, writable=[str(self.writable)])
        project.configure("checks", writable=[str(self.writable)])
        (project.root / "run-tests.sh").write_text(RUNNER)
        for number in range(1, MOST_STAGES + 1):
            (project.root / f"tests/test_{number}.sh").write_text("test -s limit.py\n")
        project.run(["git", "add", "limit.py", "run-tests.sh", "tests"])
        project.run(["git", "commit", "-q", "-m", "Add the tests"])

    def plan(self, task: str, flags: str = "") -> None:
        roster = " ".join(f"--worker {name}" for name in WORKERS)
        status = self.project.okstra(f"run {task} {flags} {roster} --check 'sh run-tests.sh'")
        if status["waitsFor"] == "selection":
            self.project.okstra(f"task select {task} --option 1")
            status = self.project.okstra(f"run {task}")
        if status["waitsFor"] != "approval":
            raise RuntimeError(f"There is no plan to approve: {status}")

    def approve(self, task: str, flags: str = "") -> None:
        self.plan(task, flags)
        self.project.okstra(f"plan approve {task}")

    def finish(self, task: str, flags: str = "") -> None:
        self.approve(task, flags)
        require_accepted(self.project.okstra(f"run {task}"))
        self.project.okstra(f"task handoff {task} --action keep")
        self.project.okstra(f"task clean {task}")


def require_accepted(status: Any) -> None:
    """A run that has stopped early would look fast."""
    if status["verdict"] != "accepted" or any(stage["failures"] for stage in status["stages"]):
        raise RuntimeError(f"The task was not built at the first try: {status}")
