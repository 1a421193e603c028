"""The commands that read every task of a project, against OpenSpec's."""

import json
import shutil
from collections.abc import Callable

from crew import Crew
from project import Project, Setting
from timing import medians, ratio

TASKS = 100
CHANGE = {
    "proposal.md": "## Why\n\nOne client can use up the API.\n\n## What Changes\n\n- Count the requests.\n",
    "design.md": "## Decisions\n\nA token bucket for each client.\n",
    "tasks.md": "## 1. Build\n\n- [x] 1.1 Count the requests\n- [ ] 1.2 Refuse the rest\n",
    "specs/limits/spec.md": "## ADDED Requirements\n\n### Requirement: Limit\n\n"
    "The API SHALL allow 100 requests a minute.\n\n#### Scenario: One more\n\n"
    "- **WHEN** a client sends one more\n- **THEN** it is refused\n",
}


def kept_or_made(setting: Setting, name: str, fill: Callable[[Project], None]) -> Project:
    """Filling one takes most of a minute, and the timed commands do not change it."""
    project = Project(setting, name)
    mark = project.folder / "complete"
    if not mark.exists():
        fill(project.create())
        project.run([setting.openspec, "init", "--tools", "none"])
        project.run([setting.openspec, "new", "change", "limits"])
        mark.touch()
    return project


def publish_all(project: Project) -> None:
    for number in range(TASKS):
        project.publish(f"task-{number}")


def check(setting: Setting) -> None:
    project = kept_or_made(setting, "check", publish_all)
    of_openspec, own = medians(
        21,
        lambda: project.run([setting.openspec, "status", "--change", "limits"]),
        project.command("discussion check"),
    )
    ratio("`openspec status` / `check`, 100 discussions", of_openspec, own, "6 or more")


def mix_tasks(project: Project) -> None:
    """Ten times over: an open discussion, four published ones with their follow-ups, and a lone task."""
    crew = Crew(project, stages=2)
    for number in range(TASKS // 10):
        project.frame(f"open-{number}")
        project.okstra(f"discussion research open-{number}")
        for name in ("briefed", "planned", "built", "shipped"):
            project.publish(f"{name}-{number}")
        crew.plan(f"planned-{number}-api")
        crew.finish(f"built-{number}-api")
        crew.finish(f"shipped-{number}-api")
        crew.finish(f"alone-{number}", "--about 'Limit the requests'")


def add_changes(project: Project) -> None:
    first = project.root / "openspec/changes/limits"
    for path, text in CHANGE.items():
        (first / path).parent.mkdir(parents=True, exist_ok=True)
        (first / path).write_text(text)
    for number in range(1, TASKS):
        shutil.copytree(first, first.with_name(f"limits-{number}"), dirs_exist_ok=True)


def status(setting: Setting) -> None:
    project = kept_or_made(setting, "status", mix_tasks)
    add_changes(project)

    def list_changes() -> str:
        return project.run([setting.openspec, "list", "--json"])

    tasks, changes = project.okstra("status")["tasks"], json.loads(list_changes())["changes"]
    if len(tasks) != TASKS or len(changes) != TASKS or any(it["attention"] == "damaged" for it in tasks):
        raise RuntimeError(f"There are {len(changes)} changes, and these tasks: {tasks}")
    of_openspec, own = medians(21, list_changes, project.command("status"))
    ratio("`openspec list` / `okstra status`, 100 changes and tasks", of_openspec, own, "8 or more")
