"""The npm launcher, with scripts in place of the platforms' binaries."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pack
from executable import Platform
from support import BINARY, REPOSITORY, Case, run, write_script

PLATFORMS = [
    Platform(system, processor, oldest)
    for system, oldest in (("linux", None), ("darwin", (11, 0)))
    for processor in ("x86_64", "aarch64")
]
THIS = f"linux-{Platform('linux', os.uname().machine, None).npm_processor}"


class LauncherTest(Case):
    def setUp(self) -> None:
        super().setUp()
        self.modules = self.scratch / "a project/node_modules"
        (self.modules / "okstra/bin").mkdir(parents=True)
        shutil.copy(REPOSITORY / "packaging/npm/okstra", self.modules / "okstra/bin")
        self.command = self.scratch / "okstra"
        self.command.symlink_to("a project/node_modules/okstra/bin/okstra")

    def platform(self, name: str, lines: str, modules: Path | None = None) -> Path:
        return write_script((modules or self.modules) / f"okstra-{name}/bin/okstra", lines)

    def on(self, machine: str) -> subprocess.CompletedProcess[str]:
        uname = write_script(self.scratch / "pretended/uname", f"echo {machine}")
        return run(self.command, env={"PATH": str(uname.parent)})

    def test_arguments_streams_variables_and_the_status_pass_through(self) -> None:
        self.platform(THIS, 'printf "[%s]" "$@" "$PATH" "$folder"; /bin/cat >&2; exit 3')
        ran = run(
            self.command, "a b", "", "*", "$HOME", input="typed", env={"PATH": "/none", "folder": "mine"}
        )
        self.assertEqual(ran.stdout, "[a b][][*][$HOME][/none][mine]")
        self.assertEqual((ran.stderr, ran.returncode), ("typed", 3))

    def test_no_process_stays_between_a_signal_and_the_server(self) -> None:
        binary = self.platform(THIS, "")
        binary.unlink()
        binary.symlink_to(BINARY)
        environment = {"HOME": str(self.scratch / "home"), "PATH": "/none"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        for sent in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            with subprocess.Popen(
                [self.command, "mcp"], cwd=self.scratch, env=environment, **pipes
            ) as server:
                print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=server.stdin, flush=True)
                self.assertIn('"id":1', server.stdout.readline())
                self.assertTrue(BINARY.samefile(f"/proc/{server.pid}/exe"))
                server.send_signal(sent)
                # An orphan would hold this pipe open.
                self.assertEqual(server.stdout.read(), "")

    def test_the_nearest_package_is_taken(self) -> None:
        for modules in (self.scratch / "node_modules", self.modules, self.modules / "okstra/node_modules"):
            binary = self.platform(THIS, 'printf %s "$0"', modules)
            self.assertEqual(self.ok(self.command), str(binary))

    def test_each_machine_gets_its_own_binary(self) -> None:
        self.platform("darwin-x64", "echo darwin-x64")
        self.assertEqual(self.on("Darwin arm64").stdout, "darwin-x64\n")
        names = {"Linux x86_64": "linux-x64", "Linux aarch64": "linux-arm64", "Darwin arm64": "darwin-arm64"}
        for name in names.values():
            self.platform(name, f"echo {name}")
        for machine, name in (names | {"Darwin x86_64": "darwin-x64"}).items():
            self.assertEqual(self.on(machine).stdout, f"{name}\n")

    def test_a_missing_binary_is_explained(self) -> None:
        self.platform("linux-x64", "")
        for machine, reason in (
            ("FreeBSD amd64", "no binary for FreeBSD amd64"),
            ("Linux aarch64", "okstra-linux-arm64, which is not installed"),
        ):
            ran = self.on(machine)
            self.assertEqual((ran.returncode, ran.stdout), (127, ""))
            self.assertIn(reason, ran.stderr)

    def test_npm_takes_one_platform_and_asks_no_registry(self) -> None:
        release = self.scratch / "release"
        release.mkdir()
        for platform in PLATFORMS:
            name = f"{platform.system}-{platform.npm_processor}"
            pack.write_npm_platform(release, write_script(self.scratch / name, f"echo {name}"), platform)
        registry, asked_of_registry = self.serve(self.scratch / "registry")
        address, _ = self.serve(release)
        environment = {"HOME": str(self.scratch), "PATH": str(self.path_with("node npm"))}
        npm = [
            "npm",
            "install",
            "--global",
            "--registry",
            registry,
            "--no-update-notifier",
            "--allow-remote=all",
        ]

        for way, served_at in (("files", None), ("address", address)):
            launcher = pack.write_npm_launcher(release, served_at)
            prefix = self.scratch / way
            source = f"{served_at}/{launcher.name}" if served_at else launcher
            self.ok(*npm, "--prefix", prefix, source, env=environment, cwd=self.scratch)
            self.assertEqual(self.ok(prefix / "bin/okstra"), f"{THIS}\n")
            self.assertEqual([path.name for path in prefix.rglob("okstra-*")], [f"okstra-{THIS}"])
        self.assertEqual(asked_of_registry, [])
