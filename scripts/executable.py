"""Reads from a binary's headers which machines can run it, so that no package claims more than is true."""

import re
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
ELF_PROCESSORS = {62: "x86_64", 183: "aarch64"}
MACH_O_64 = b"\xcf\xfa\xed\xfe"
MACH_O_PROCESSORS = {0x01000007: "x86_64", 0x0100000C: "aarch64"}
LC_LOAD_DYLIB, LC_VERSION_MIN_MACOSX, LC_BUILD_VERSION = 0xC, 0x24, 0x32
# A manylinux wheel may rely on these, and a Mac has all that lies in these folders.
LINUX_LIBRARY = re.compile(r"(lib(c|m|dl|rt|util|pthread|gcc_s)|ld-linux-[\w-]+)\.so\.\d")
MACOS_LIBRARY = re.compile(r"/(usr/lib|System/Library)/.*")

Version = tuple[int, int]


class Unfit(Exception):
    """The binary cannot be packed."""


@dataclass(frozen=True)
class Platform:
    system: str
    processor: str
    # The oldest glibc or macOS that runs the binary. A static binary needs none.
    oldest: Version | None

    @property
    def is_static(self) -> bool:
        return self.oldest is None

    @property
    def rust_target(self) -> str:
        return f"{self.processor}-{'apple-darwin' if self.system == 'darwin' else 'unknown-linux-gnu'}"

    @property
    def npm_processor(self) -> str:
        return {"x86_64": "x64", "aarch64": "arm64"}[self.processor]

    @property
    def wheel_tags(self) -> list[str]:
        if self.oldest is None:
            return [
                f"{libc}_{self.processor}" for libc in ("manylinux2014", "manylinux_2_17", "musllinux_1_1")
            ]
        major, minor = self.oldest
        if self.system == "linux":
            return [f"manylinux_{major}_{minor}_{self.processor}"]
        # From macOS 11 on, pip knows only whole versions, so a later minor version has to be rounded up.
        if major >= 11 and minor > 0:
            major, minor = major + 1, 0
        return [f"macosx_{major}_{minor}_{self.processor.replace('aarch64', 'arm64')}"]


def platform_of(binary: Path) -> Platform:
    content = binary.read_bytes()
    if content.startswith(ELF_64_LITTLE_ENDIAN):
        processor = named(ELF_PROCESSORS, struct.unpack_from("<H", content, 18)[0])
        return Platform("linux", processor, oldest_glibc(binary))
    if content.startswith(MACH_O_64):
        processor = named(MACH_O_PROCESSORS, struct.unpack_from("<I", content, 4)[0])
        return Platform("darwin", processor, oldest_macos(content))
    raise Unfit("It is no 64-bit binary for Linux or macOS.")


def named(processors: dict[int, str], number: int) -> str:
    if number not in processors:
        raise Unfit("It is for neither x86-64 nor Arm.")
    return processors[number]


def require_system_libraries(libraries: list[str], allowed: re.Pattern[str]) -> None:
    if others := [library for library in libraries if not allowed.fullmatch(library)]:
        raise Unfit(f"It needs {', '.join(others)}, which a user's machine may lack.")


def oldest_glibc(binary: Path) -> Version | None:
    readelf = [
        "env",
        "LC_ALL=C",
        "readelf",
        "--wide",
        "--segments",
        "--dynamic",
        "--version-info",
        str(binary),
    ]
    headers = subprocess.check_output(readelf, text=True)
    libraries = re.findall(r"\(NEEDED\).*\[(.*)\]", headers)
    if not libraries and "INTERP" not in headers:
        return None
    require_system_libraries(libraries, LINUX_LIBRARY)
    versions = [(int(major), int(minor)) for major, minor in re.findall(r"Name: GLIBC_(\d+)\.(\d+)", headers)]
    if not versions:
        raise Unfit("It is neither static nor linked with glibc.")
    return max(versions)


def oldest_macos(content: bytes) -> Version:
    (commands,) = struct.unpack_from("<I", content, 16)
    start, version, libraries = 32, None, []
    for _ in range(commands):
        kind, size = struct.unpack_from("<II", content, start)
        command = content[start : start + size]
        if kind == LC_LOAD_DYLIB:
            (name_at,) = struct.unpack_from("<I", command, 8)
            libraries.append(command[name_at:].partition(b"\0")[0].decode())
        elif kind in (LC_VERSION_MIN_MACOSX, LC_BUILD_VERSION):
            _, minor, major = struct.unpack_from("<BBH", command, 12 if kind == LC_BUILD_VERSION else 8)
            version = (major, minor)
        start += size
    require_system_libraries(libraries, MACOS_LIBRARY)
    if version is None:
        raise Unfit("It does not say which macOS it needs.")
    return version
