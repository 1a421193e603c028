"""What one call of the component may touch."""

import errno
import fcntl
import json
import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from wasmtime import StoreContext
from wasmtime.component import Linker, ResourceAny, ResourceHost, ResourceType, Variant

from folder import Folder
from values import Refusal

PACKAGE = "okstra:discussion/{}@1.0.0"
FOLDER, LOCK = 1, 2
FOLDER_METHODS = ["read", "entries", "append", "truncate", "create", "replace", "rename"]
LOCK_PATIENCE_SECONDS = 5
# A worker may cite any path. That is no failure of the machine, so it must not be `io`.
BAD_PATH = {errno.EACCES, errno.ELOOP, errno.ENAMETOOLONG}


def as_result(function: Callable[..., Any], tagged: bool = False) -> Callable[..., Any]:
    """The package tells a result's cases apart by their classes, and needs a tag where both are records."""

    def answer(*arguments: Any) -> Any:
        try:
            case, value = "ok", function(*arguments)
        except Refusal as refusal:
            case, value = "err", refusal.record
        except OSError as failure:
            code = "denied" if failure.errno in BAD_PATH else "io"
            case, value = "err", Refusal(code, str(failure)).record
        return Variant(case, value) if tagged else value

    return answer


@dataclass
class Imports:
    project: Path
    """The project's root, without symlinks, to read."""
    task: Any = None
    """As `resolve-task` gave it, to write and to lock."""
    briefs: bool = False
    """Writes in `.okstra/briefs/`."""
    folders: list[Folder] = field(default_factory=list)
    lock_file: BinaryIO | None = None

    def add_to(self, linker: Linker) -> None:
        with linker.root() as root:
            with root.add_instance(PACKAGE.format("files")) as files:
                files.add_resource("folder", ResourceType.host(FOLDER), lambda _store, _index: None)
                files.add_func("open", as_result(self.open))
                for name in FOLDER_METHODS:
                    method = as_result(partial(self.call_folder, name), tagged=name == "read")
                    files.add_func(f"[method]folder.{name}", method)
            with root.add_instance(PACKAGE.format("locks")) as locks:
                locks.add_resource("lock", ResourceType.host(LOCK), lambda _store, _index: self.unlock())
                locks.add_func("acquire", as_result(self.acquire))
            with root.add_instance(PACKAGE.format("tools")) as tools:
                tools.add_func("memory-add", as_result(self.memory_add, tagged=True))

    def granted(self, scope: Variant) -> Folder:
        match scope.tag, scope.payload:
            case "source", _:
                return Folder(self.project, "", False)
            case "store", None:
                return Folder(self.project, ".okstra", False)
            case "briefs", None if self.briefs:
                return Folder(self.project, ".okstra/briefs", True)
            # The component named this folder, so it must not be a wider one.
            case "task", _ if self.task and re.fullmatch(r"tasks(/[^/.][^/]*){2}", self.task.folder):
                return Folder(self.project, f".okstra/{self.task.folder}", True)
        raise Refusal("denied", f"The scope {scope.tag} was not granted.")

    def open(self, _store: StoreContext, scope: Variant) -> ResourceHost:
        self.folders.append(self.granted(scope))
        return ResourceHost.own(len(self.folders) - 1, FOLDER)

    def call_folder(self, method: str, store: StoreContext, borrow: ResourceAny, *arguments: Any) -> Any:
        # A borrow that outlives its call traps, and only `to_host` or `drop` ends it.
        folder = self.folders[borrow.to_host(store).rep]
        return getattr(folder, method)(*arguments)

    def acquire(self, _store: StoreContext) -> ResourceHost:
        task_folder = self.granted(Variant("task"))
        self.create_store()
        with task_folder.writing("discussion/.lock") as place:
            self.lock_file = place.open("ab")
        deadline = time.monotonic() + LOCK_PATIENCE_SECONDS
        while time.monotonic() < deadline:
            try:
                fcntl.flock(self.lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return ResourceHost.own(0, LOCK)
            except BlockingIOError:
                time.sleep(0.01)
        raise Refusal("locked", "Another writer holds the discussion's lock.")

    def unlock(self) -> None:
        if self.lock_file:
            self.lock_file.close()

    def create_store(self) -> None:
        """Keeps the project's id when its folder is renamed, and keeps git from changing line ends."""
        store = Folder(self.project, ".okstra", True)
        project = json.dumps({"format": 1, "projectId": self.task.key.split(":")[0]})
        for name, text in [("project.json", project), (".gitattributes", "* -text")]:
            if not store.locate(name).exists():
                store.create(name, f"{text}\n")

    def memory_add(self, _store: StoreContext, _entry: Any) -> None:
        raise Refusal("denied", "This host has no Memory Book.")
