"""What the packer reads from a binary, and what it then writes on a package."""

import base64
import csv
import hashlib
import json
import os
import struct
import tarfile
import zipfile
from pathlib import Path

import pack
from executable import Platform, Unfit, platform_of
from support import BINARY, REPOSITORY, Case, run

PROCESSOR = os.uname().machine
ARM, INTEL = 0x0100000C, 0x01000007


def mach_o(processor: int, *commands: bytes) -> bytes:
    body = b"".join(commands)
    return struct.pack("<8I", 0xFEEDFACF, processor, 0, 2, len(commands), len(body), 0, 0) + body


def build_version(major: int, minor: int) -> bytes:
    return struct.pack("<6I", 0x32, 24, 1, major << 16 | minor << 8, 15 << 16, 0)


def version_min(major: int, minor: int) -> bytes:
    return struct.pack("<4I", 0x24, 16, major << 16 | minor << 8, 15 << 16)


def dylib(name: str) -> bytes:
    return struct.pack("<6I64s", 0xC, 88, 24, 0, 0, 0, name.encode())


class PlatformTest(Case):
    def file(self, content: bytes) -> Path:
        (self.scratch / "binary").write_bytes(content)
        return self.scratch / "binary"

    def compiled(self, *flags: str) -> Path:
        self.ok("cc", "-x", "c", "-", "-o", self.scratch / "binary", *flags, input="int main(void) {}")
        return self.scratch / "binary"

    def test_a_static_binary_is_for_every_linux(self) -> None:
        tags = [f"{libc}_{PROCESSOR}" for libc in ("manylinux2014", "manylinux_2_17", "musllinux_1_1")]
        for flag in ("-static", "-static-pie"):
            self.assertEqual(platform_of(self.compiled(flag)).wheel_tags, tags)

    def test_a_dynamic_binary_is_for_the_newest_glibc_that_it_uses(self) -> None:
        # An empty program uses nothing newer than the `__libc_start_main` of glibc 2.34.
        self.assertEqual(platform_of(self.compiled()).wheel_tags, [f"manylinux_2_34_{PROCESSOR}"])

    def test_a_macos_binary_is_for_the_version_that_it_names(self) -> None:
        system = dylib("/usr/lib/libSystem.B.dylib")
        for content, tag in (
            (mach_o(ARM, system, build_version(11, 0)), "macosx_11_0_arm64"),
            (mach_o(ARM, build_version(12, 3), system), "macosx_13_0_arm64"),
            (mach_o(INTEL, version_min(10, 12), system), "macosx_10_12_x86_64"),
        ):
            self.assertEqual(platform_of(self.file(content)).wheel_tags, [tag])

    def test_a_binary_that_users_may_be_unable_to_run_is_refused(self) -> None:
        with self.assertRaisesRegex(Unfit, "libresolv"):
            platform_of(self.compiled("-Wl,--no-as-needed", "-lresolv"))
        for content, reason in (
            (mach_o(ARM, build_version(11, 0), dylib("/opt/homebrew/lib/libz.dylib")), "homebrew"),
            (mach_o(ARM), "which macOS"),
            (mach_o(18, build_version(11, 0)), "neither x86-64 nor Arm"),
            (b"#!/bin/sh", "no 64-bit binary"),
        ):
            with self.assertRaisesRegex(Unfit, reason):
                platform_of(self.file(content))

    def test_a_release_refuses_a_dynamic_binary_and_another_program(self) -> None:
        with self.assertRaisesRegex(Unfit, "not static"):
            pack.write_all(self.scratch / "dist", BINARY, must_be_static=True)
        with self.assertRaisesRegex(Unfit, "this source is okstra"):
            pack.write_all(self.scratch / "dist", self.compiled("-static"), must_be_static=True)
        self.assertFalse((self.scratch / "dist").exists())

    def test_a_wheel_records_every_file_and_has_its_licences(self) -> None:
        path = pack.write_wheel(self.scratch, self.file(b"the binary"), Platform("linux", "aarch64", None))
        about = f"okstra-{pack.VERSION}.dist-info"
        with zipfile.ZipFile(path) as wheel:
            files = {name: wheel.read(name) for name in wheel.namelist()}
        rows = list(csv.reader(files.pop(f"{about}/RECORD").decode().splitlines()))
        self.assertEqual(rows.pop(), [f"{about}/RECORD", "", ""])
        self.assertEqual([row[0] for row in rows], list(files))
        for name, digest, size in rows:
            recorded = base64.urlsafe_b64decode(digest.removeprefix("sha256=") + "=")
            self.assertEqual((recorded, int(size)), (hashlib.sha256(files[name]).digest(), len(files[name])))
        for licence in ("LICENSE-MIT", "LICENSE-APACHE", "NOTICE-GLIBC"):
            self.assertIn(f"{about}/licenses/{licence}", files)
            self.assertIn(f"\nLicense-File: {licence}\n", files[f"{about}/METADATA"].decode())

    def test_only_a_dynamic_binarys_npm_package_asks_for_glibc(self) -> None:
        for oldest, libc in ((None, None), ((2, 34), ["glibc"])):
            path = pack.write_npm_platform(self.scratch, self.file(b""), Platform("linux", "aarch64", oldest))
            with tarfile.open(path) as tarball:
                manifest = json.load(tarball.extractfile("package/package.json"))
            self.assertEqual(
                [manifest.get(key) for key in ("os", "cpu", "libc")], [["linux"], ["arm64"], libc]
            )

    def test_a_static_okstra_loads_no_plug_in_to_find_an_unknown_user(self) -> None:
        """Links the real `main` with a library that only looks for the home folder."""
        library = """pub fn main() -> std::process::ExitCode {
            print!("{:?}", std::env::home_dir());
            std::process::ExitCode::SUCCESS
        }"""
        rustc = ["rustc", "--edition=2024", "--out-dir", self.scratch]
        self.ok(*rustc, "--crate-type=rlib", "--crate-name=okstra", "-", input=library)
        linked = f"--extern=okstra={self.scratch}/libokstra.rlib"
        self.ok(*rustc, "-Ctarget-feature=+crt-static", linked, REPOSITORY / "host/main.rs")
        (self.scratch / "etc").mkdir()
        (self.scratch / "etc/nsswitch.conf").write_text("passwd: files compat\n")
        box = [
            "bwrap",
            "--unshare-user",
            "--uid",
            "4242",
            "--dev-bind",
            "/",
            "/",
            "--bind",
            self.scratch / "etc",
            "/etc",
        ]
        trace = ["strace", "-e", "trace=openat", "-E", "HOME"]

        ran = run(*box, *trace, self.scratch / "main")
        self.assertEqual((ran.returncode, ran.stdout), (0, "None"), ran.stderr)
        self.assertIn("/etc/passwd", ran.stderr)
        self.assertNotIn("libnss", ran.stderr)
