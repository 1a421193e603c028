"""A project to measure in, and the commands that take it through a discussion."""

import json
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from timing import Work, milliseconds

GNU_TIME = "/usr/bin/time"
# No agent is among them, so none can be called by mistake.
PROGRAMS = ("bwrap", "cat", "cp", "git", "node", "rm", "sh", "sleep")
# With a fixed date, the same work gives the same commits in every copy of a project.
DATE = "2026-01-01T00:00:00Z"
EVIDENCE = [{"path": "limit.py", "line": 1, "quote": "LIMIT = 100"}]


@dataclass(frozen=True)
class Setting:
    """Where the projects are made, and the programs that are timed."""

    folder: Path
    okstra: Path
    native_status: Path
    openspec: Path

    @property
    def spent(self) -> Path:
        """Used projects wait here for their group's end, since new files are slow just after a deletion."""
        return self.folder / "spent"


@dataclass(frozen=True)
class Cost:
    milliseconds: float
    peak_megabytes: float
    printed: str


class Project:
    """A git repository with a home and a `PATH` of its own."""

    def __init__(self, setting: Setting, name: str) -> None:
        self.setting = setting
        self.folder = setting.folder / name
        self.root = self.folder / "shop"
        self.home = self.folder / "home"
        self.environment = {
            "PATH": str(self.folder / "bin"),
            "HOME": str(self.home),
            "OKSTRA_HOME": str(self.home),
            "OPENSPEC_TELEMETRY": "0",
            "GIT_AUTHOR_DATE": DATE,
            "GIT_COMMITTER_DATE": DATE,
        }

    def create(self) -> "Project":
        """Replaces whatever an earlier run has left in its place."""
        if self.folder.exists():
            self.setting.spent.mkdir(exist_ok=True)
            self.folder.rename(tempfile.mkdtemp(dir=self.setting.spent))
        for made in (self.root, self.home, self.folder / "bin"):
            made.mkdir(parents=True)
        for program in filter(None, map(shutil.which, PROGRAMS)):
            (self.folder / "bin" / Path(program).name).symlink_to(program)
        variables = shlex.join(f"{name}={value}" for name, value in self.environment.items())
        enter = self.folder / "enter"
        enter.write_text(f'#!/bin/sh\ncd {shlex.quote(str(self.root))} && exec env -i {variables} "$@"\n')
        enter.chmod(0o755)
        # git would otherwise pack a large repository in the background, while a command is timed.
        (self.home / ".gitconfig").write_text(
            "[user]\nname = bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n"
        )
        (self.root / "limit.py").write_text("LIMIT = 100\n")
        self.run(["git", "init", "-q", "-b", "main"])
        return self

    def run(self, command: Sequence[str | Path], **variables: str) -> str:
        ended = subprocess.run(
            command,
            cwd=self.root,
            env=self.environment | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if ended.returncode != 0:
            raise RuntimeError(f"{command} has failed in {self.root}:\n{ended.stdout}{ended.stderr}")
        return ended.stdout

    def okstra(self, line: str, **variables: str) -> Any:
        return json.loads(self.run([self.setting.okstra, *shlex.split(line), "--json"], **variables))

    def command(self, line: str) -> Work:
        """Each time that it is run, `{}` in the line stands for another number."""
        numbers = count()
        return lambda: self.run([self.setting.okstra, *line.format(next(numbers)).split(), "--json"])

    def cost(self, line: str) -> Cost:
        """The peak is that of the largest process, which may be one that okstra has started."""
        # GNU time starts it, because a child of this large process would count our memory as its own.
        peak, printed = self.folder / "peak", []
        words: list[str | Path] = [GNU_TIME, "-o", peak, "-f", "%M", self.setting.okstra, *line.split()]
        taken = milliseconds(lambda: printed.append(self.run(words)))
        return Cost(taken, int(peak.read_text()) / 1000, printed[0])

    def configure(self, table: str, **keys: object) -> None:
        with (self.home / "config.toml").open("a") as config:
            config.write(f"[{table}]\n")
            config.writelines(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())

    def frame(self, task: str, workers: Sequence[str] = ("scout",)) -> None:
        roster = " ".join(f"--worker {worker}" for worker in workers)
        self.okstra(f"prepare {task} --task-type discussion --discussion-start limit {roster}")
        self.okstra(f"discussion confirm-subject {task} --subject limit --question which")

    def publish(self, task: str) -> None:
        """Its follow-up is the task `TASK-api`, with the requirement N-0001."""
        self.frame(task)
        self.okstra(f"discussion research {task}")
        while question := self.okstra(f"discussion status {task}")["nextQuestion"]:
            self.okstra(f"discussion answer {task} --question {question['id']} --defer")
        self.okstra(f"discussion add-requirement {task} --text limit")
        self.okstra(f"discussion add-scope {task} --kind in-scope --text api")
        last = self.okstra(f"discussion add-scope {task} --kind excluded --text rest")
        words = "--direction count --risk-confirmation yes"
        self.okstra(f"discussion confirm-completion {task} --draft-version {last['draftVersion']} {words}")
        self.okstra(f"discussion follow-up-brief {task} --follow-up api")
