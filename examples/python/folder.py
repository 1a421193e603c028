"""The `folder` resource: paths that do not lead out, and writes that are on disk when they return."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from wasmtime.component import Record

from values import Refusal, record


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def written_beside(place: Path, content: str | bytes) -> Iterator[Path]:
    temporary = place.with_name(f".{uuid.uuid4()}.tmp")
    try:
        temporary.write_bytes(content.encode() if isinstance(content, str) else content)
        sync(temporary)
        yield temporary
    finally:
        temporary.unlink(missing_ok=True)


@dataclass
class Folder:
    project: Path
    """The project's root, without symlinks."""
    base: str
    """From the root; empty for the source."""
    writable: bool

    def locate(self, path: str) -> Path:
        """A symlink is followed only in the source, and only to another file of the project."""
        place = self.project / self.base / path
        if path.startswith("/") or ".." in place.parts or "\0" in path:
            raise Refusal("denied", f"{path} leads out of its folder.")
        real = Path(os.path.realpath(place))
        if real != place and (self.base or not real.is_relative_to(self.project)):
            raise Refusal("denied", f"{place} passes through a symlink.")
        return place

    @contextmanager
    def writing(self, path: str) -> Iterator[Path]:
        if not self.writable:
            raise Refusal("denied", f"A write to {path} was not granted.")
        place = self.locate(path)
        for folder in reversed(place.parents):
            if not folder.exists():
                folder.mkdir(exist_ok=True)
                sync(folder.parent)
        yield place
        sync(place)
        sync(place.parent)

    def read(self, path: str, offset: int, limit: int) -> Record | None:
        place = self.locate(path)
        if not place.exists():
            return None
        if not place.is_file():
            raise Refusal("denied", f"{place} is not a file.")
        with place.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            file.seek(offset)
            content = file.read(min(limit, size))
        try:
            return record(content=content.decode(), size=size)
        except UnicodeDecodeError:
            return record(content=content, size=size)

    def entries(self, path: str) -> list[str]:
        place = self.locate(path)
        return [entry.name for entry in place.iterdir()] if place.is_dir() else []

    def append(self, path: str, text: str) -> None:
        with self.writing(path) as place, place.open("ab") as file:
            file.write(text.encode())

    def truncate(self, path: str, size: int) -> None:
        with self.writing(path) as place:
            os.truncate(place, size)

    def create(self, path: str, content: str | bytes) -> bool:
        with self.writing(path) as place, written_beside(place, content) as temporary:
            temporary.chmod(0o644)
            try:
                # Unlike a rename, a link never replaces a file.
                place.hardlink_to(temporary)
            except FileExistsError:
                return False
            return True

    def replace(self, path: str, text: str, _durable: bool) -> None:
        with self.writing(path) as place, written_beside(place, text) as temporary:
            temporary.replace(place)

    def rename(self, path: str, to: str) -> None:
        with self.writing(to) as place:
            self.locate(path).replace(place)
