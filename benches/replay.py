"""Records the git commands, workers and checks that okstra starts, and writes a script of just those."""

import os
import shlex
import shutil
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from crew import Crew

# Each worker and each check of the crew begins with `sh`.
RECORDED = ("git", "sh")
INDEX = "GIT_INDEX_FILE"


@dataclass(frozen=True)
class Call:
    folder: str
    words: list[str]
    variables: dict[str, str]
    input: bytes
    had_its_index: bool
    status: int


def fields(file: Path) -> list[str]:
    return file.read_text().split("\0")[:-1]


def read_call(recorded: Path, usual: dict[str, str]) -> Call:
    folder, *words = fields(recorded / "words")
    environment = dict(entry.split("=", 1) for entry in fields(recorded / "environment"))
    return Call(
        folder=folder,
        words=words,
        variables={
            name: value
            for name, value in environment.items()
            if name.startswith(("GIT_", "OKSTRA_")) and name not in usual
        },
        input=(recorded / "input").read_bytes(),
        had_its_index=(recorded / "had-its-index").exists(),
        status=int((recorded / "status").read_text()),
    )


def record(crew: Crew, line: str) -> tuple[Any, list[Call]]:
    """What this command of okstra answers, and the calls that it makes, in the order of their starts."""
    project, stand_ins = crew.project, crew.project.folder / "stand-ins"
    stand_ins.mkdir()
    for program in RECORDED:
        (stand_ins / program).symlink_to(Path(__file__).with_name("record.sh"))
    usual = project.environment["PATH"]
    answer = project.okstra(
        line,
        PATH=f"{stand_ins}:{usual}",
        BENCH_PATH=f"{usual}:{os.environ['PATH']}",
        BENCH_TRACE=str(crew.writable),
    )
    order = (crew.writable / "order").read_text().splitlines()
    return answer, [read_call(Path(recorded), project.environment) for recorded in order]


def write_script(calls: list[Call], folder: Path) -> Path:
    """It has no sandbox, keeps no record and reads no output. It fails where a call ends otherwise."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    lines = []
    indexes: dict[str, str] = {}
    for number, call in enumerate(calls):
        variables, source = dict(call.variables), Path(os.devnull)
        if index := variables.get(INDEX):
            is_new = index not in indexes
            variables[INDEX] = indexes.setdefault(index, str(folder / f"index-{number}"))
            # okstra begins a temporary index with a copy of the worktree's, so git need not read every file.
            if is_new and call.had_its_index:
                git_folder = call.words[call.words.index("--git-dir") + 1]
                lines.append(shlex.join(["cp", "-p", f"{git_folder}/index", variables[INDEX]]))
        # okstra deletes a worktree's files itself, which is quicker than leaving them to git.
        if ("worktree", "remove") in pairwise(call.words):
            lines.append(shlex.join(["rm", "-rf", call.words[-1]]))
        if call.input:
            source = folder / f"input-{number}"
            source.write_bytes(call.input)
        assignments = "".join(f"{name}={shlex.quote(value)} " for name, value in variables.items())
        command = f"{assignments}{shlex.join(call.words)} <{shlex.quote(str(source))}"
        lines += [
            f"cd {shlex.quote(call.folder)} && {command}",
            f"[ $? = {call.status} ] || {{ echo 'Call {number} has ended otherwise.' >&2; exit 1; }}",
        ]
    script = folder / "replay.sh"
    script.write_text("\n".join(["exec >/dev/null", *lines, ""]))
    return script
