"""Packs okstra as an archive, a Python wheel and npm packages, and prints their paths. It publishes nothing.

The same files give the same bytes. OKSTRA_PACK_LEVEL, from 0 to 9, trades their size for time.
"""

import argparse
import base64
import gzip
import hashlib
import io
import json
import os
import stat
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

from executable import Platform, Unfit, platform_of

REPOSITORY = Path(__file__).resolve().parent.parent
MANIFEST = tomllib.loads((REPOSITORY / "Cargo.toml").read_text(encoding="utf-8"))
VERSION: str = MANIFEST["package"]["version"]
DESCRIPTION: str = MANIFEST["package"]["description"]
LICENSE: str = MANIFEST["workspace"]["package"]["license"]
LEVEL = int(os.environ.get("OKSTRA_PACK_LEVEL", "9"))
COMPLETIONS = {"bash": "okstra.bash", "zsh": "_okstra", "fish": "okstra.fish"}
# 1980-01-01, the first day that a zip file can name.
TIME_OF_EVERY_FILE = 315532800


@dataclass(frozen=True)
class File:
    content: bytes
    mode: int = 0o644


Files = dict[str, File]


def from_repository(*names: str) -> Files:
    return {name: File((REPOSITORY / name).read_bytes()) for name in names}


def from_folder(folder: Path) -> Files:
    paths = sorted(path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): File(path.read_bytes()) for path in paths}


def under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": file for name, file in files.items()}


def licences(platform: Platform | None = None) -> Files:
    files = from_repository("LICENSE-APACHE", "LICENSE-MIT")
    if platform and platform.is_static:
        files["NOTICE-GLIBC"] = File((REPOSITORY / "packaging/NOTICE-GLIBC").read_bytes())
    return files


def write_tarball(path: Path, files: Files) -> Path:
    with gzip.GzipFile(path, "wb", LEVEL, mtime=0) as packed, tarfile.open(fileobj=packed, mode="w") as tar:
        for name, file in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode, entry.mtime = len(file.content), file.mode, TIME_OF_EVERY_FILE
            tar.addfile(entry, io.BytesIO(file.content))
    return path


def write_archive(folder: Path, binary: Path, platform: Platform) -> Path:
    files = {"okstra": File(binary.read_bytes(), 0o755)} | licences(platform) | from_repository("README.md")
    for linked in ("docs", "schemas", "wit"):
        files |= under(linked, from_folder(REPOSITORY / linked))
    for shell, name in COMPLETIONS.items():
        files[f"completions/{name}"] = File(subprocess.check_output([binary, "completions", shell]))
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.check_output([binary, "component", "export", "--output", scratch])
        files |= under("component", from_folder(Path(scratch)))
    name = f"okstra-{VERSION}-{platform.rust_target}"
    return write_tarball(folder / f"{name}.tar.gz", under(name, files))


def record_line(name: str, file: File) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(file.content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(file.content)}"


def text_file(*lines: str) -> File:
    return File("".join(f"{line}\n" for line in lines).encode())


def write_wheel(folder: Path, binary: Path, platform: Platform) -> Path:
    """The binary is the wheel's script, so no Python starts with it."""
    name = f"okstra-{VERSION}"
    metadata = text_file(
        "Metadata-Version: 2.4",
        "Name: okstra",
        f"Version: {VERSION}",
        f"Summary: {DESCRIPTION}",
        f"License-Expression: {LICENSE}",
        *(f"License-File: {licence}" for licence in licences(platform)),
        "Description-Content-Type: text/markdown",
        "",
        (REPOSITORY / "README.md").read_text(encoding="utf-8"),
    )
    tags = (f"Tag: py3-none-{tag}" for tag in platform.wheel_tags)
    wheel = text_file("Wheel-Version: 1.0", "Generator: okstra", "Root-Is-Purelib: false", *tags)
    about = under("licenses", licences(platform)) | {"METADATA": metadata, "WHEEL": wheel}
    files = {f"{name}.data/scripts/okstra": File(binary.read_bytes(), 0o755)} | under(
        f"{name}.dist-info", about
    )
    record = f"{name}.dist-info/RECORD"
    files[record] = text_file(*(record_line(*entry) for entry in files.items()), f"{record},,")

    path = folder / f"{name}-py3-none-{'.'.join(platform.wheel_tags)}.whl"
    with zipfile.ZipFile(path, "w") as packed:
        for member, file in files.items():
            entry = zipfile.ZipInfo(member)
            # pip keeps the executable bit only of what is marked as a regular file.
            entry.external_attr = (stat.S_IFREG | file.mode) << 16
            packed.writestr(entry, file.content, zipfile.ZIP_DEFLATED, LEVEL)
    return path


def write_npm_package(folder: Path, name: str, keys: dict[str, object], files: Files) -> Path:
    manifest = {"name": name, "version": VERSION, "description": DESCRIPTION, "license": LICENSE} | keys
    files = {"package.json": text_file(json.dumps(manifest, indent=2))} | files
    return write_tarball(folder / f"{name}-{VERSION}.tgz", under("package", files))


def write_npm_platform(folder: Path, binary: Path, platform: Platform) -> Path:
    keys: dict[str, object] = {"os": [platform.system], "cpu": [platform.npm_processor]}
    if platform.system == "linux" and not platform.is_static:
        keys["libc"] = ["glibc"]
    files = {"bin/okstra": File(binary.read_bytes(), 0o755)} | licences(platform)
    return write_npm_package(folder, f"okstra-{platform.system}-{platform.npm_processor}", keys, files)


def write_npm_launcher(folder: Path, address: str | None = None) -> Path:
    """Names each platform's package by its file. Given a version, npm could fetch a stranger's package."""
    ending = f"-{VERSION}.tgz"
    start = f"{address.rstrip('/')}/" if address else "file:"
    tarballs = sorted(path.name for path in folder.glob(f"okstra-*-*{ending}"))
    if not tarballs:
        raise Unfit(f"{folder} has no package of a platform for version {VERSION}.")
    keys: dict[str, object] = {
        "bin": {"okstra": "bin/okstra"},
        "os": ["darwin", "linux"],
        "optionalDependencies": {name.removesuffix(ending): start + name for name in tarballs},
    }
    files = {"bin/okstra": File((REPOSITORY / "packaging/npm/okstra").read_bytes(), 0o755)}
    return write_npm_package(folder, "okstra", keys, files | licences() | from_repository("README.md"))


def write_all(folder: Path, binary: Path, must_be_static: bool) -> list[Path]:
    platform = platform_of(binary)
    if must_be_static and not platform.is_static:
        raise Unfit("It is not static.")
    version = subprocess.check_output([binary, "--version"], text=True).strip()
    if version.split()[:2] != ["okstra", VERSION]:
        raise Unfit(f"It is {version}, and this source is okstra {VERSION}.")
    folder.mkdir(parents=True, exist_ok=True)
    paths = [write(folder, binary, platform) for write in (write_archive, write_wheel, write_npm_platform)]
    return [*paths, write_npm_launcher(folder)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the packages go")
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--binary", type=Path, help="pack this binary, which must run here, in every form")
    what.add_argument(
        "--launcher-for", metavar="URL", help="pack only the launcher, for the folder served at URL"
    )
    parser.add_argument("--static", action="store_true", help="refuse a binary that needs any library")
    arguments = parser.parse_args()
    try:
        if arguments.binary:
            paths = write_all(arguments.folder, arguments.binary.resolve(), arguments.static)
        else:
            paths = [write_npm_launcher(arguments.folder, arguments.launcher_for)]
    except (Unfit, OSError, subprocess.CalledProcessError) as cause:
        sys.exit(f"Cannot pack {arguments.binary or 'the launcher'}. {cause}")
    print(*paths, sep="\n")


if __name__ == "__main__":
    main()
