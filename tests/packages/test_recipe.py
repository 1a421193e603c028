"""Runs the steps of the workflow in docs/install.md, as GitHub would for a pull request."""

import hashlib
import re
import subprocess
import textwrap
from pathlib import Path

import pack
from executable import platform_of
from support import BINARY, HERE, REPOSITORY, Case, run, write_script

STEP = re.compile(r"- name: ([^\n]+)\n.*? run: (?:\|\n((?: {10}[^\n]*\n)+)|([^\n]+))", re.DOTALL)
PAGE = (REPOSITORY / "docs/install.md").read_text()
STEPS = {name: textwrap.dedent(block) or line for name, block, line in STEP.findall(PAGE)}


class RecipeTest(Case):
    def setUp(self) -> None:
        super().setUp()
        # GitHub's runner has no bubblewrap.
        self.tools = self.path_with("bash cat cp curl git grep gzip mkdir mktemp rm sed sh sha256sum tar")
        self.added_to_path = self.scratch / "path"
        self.added_to_path.touch()
        self.checkout = self.scratch / "runner/shop"
        self.checkout.mkdir(parents=True)
        self.variables = {
            "GITHUB_BASE_REF": "main",
            "GITHUB_PATH": str(self.added_to_path),
            "RUNNER_TEMP": str(self.scratch),
            "TMPDIR": str(self.scratch),
        }

    def pin(self, archive: Path) -> None:
        address, _ = self.serve(archive.parent)
        self.variables["OKSTRA_URL"] = f"{address}/{archive.name}"
        self.variables["OKSTRA_SHA256"] = hashlib.sha256(archive.read_bytes()).hexdigest()

    def environment(self, home: Path) -> dict[str, str]:
        home.mkdir(exist_ok=True)
        path = ":".join([*self.added_to_path.read_text().splitlines(), str(self.tools)])
        return self.variables | {"HOME": str(home), "PATH": path}

    def step(self, name: str, status: int) -> subprocess.CompletedProcess[str]:
        ran = run(
            "bash", "-ec", STEPS[name], cwd=self.checkout, env=self.environment(self.scratch / "runner")
        )
        self.assertEqual(ran.returncode, status, ran.stdout + ran.stderr)
        return ran

    def test_another_archive_is_not_installed(self) -> None:
        archive = self.scratch / "release.tar.gz"
        self.pin(pack.write_tarball(archive, {"release/okstra": pack.File(b"pinned")}))
        pack.write_tarball(archive, {"release/okstra": pack.File(b"replaced")})
        for checksum in (self.variables["OKSTRA_SHA256"], ""):
            self.variables["OKSTRA_SHA256"] = checksum
            self.assertIn("sha256sum", self.step("Install okstra", 1).stderr)
        self.assertEqual((self.added_to_path.read_text(), list(self.scratch.glob("*/okstra"))), ("", []))

    def test_a_good_branch_passes_and_a_bad_one_fails(self) -> None:
        names = ["Install okstra", "Check the follow-ups", "Install an agent", "Review the branch"]
        self.assertEqual(list(STEPS), names)
        self.pin(pack.write_archive(self.scratch, BINARY, platform_of(BINARY)))
        self.step("Install okstra", 0)
        author = self.environment(self.scratch / "author")
        self.ok(HERE / "story.sh", env=author)
        self.ok(
            "git",
            "clone",
            "-b",
            "feature/limits-api",
            "author/shop",
            self.checkout,
            cwd=self.scratch,
            env=author,
        )
        # Scripts stand in for the agent, whose step is not run, and for the project's tests.
        write_script(self.tools / "make", "test -s limits.toml")
        (self.scratch / "runner/.okstra").mkdir(exist_ok=True)
        (self.scratch / "runner/.okstra/config.toml").write_text(
            f'[workers.claude]\ncommand = ["{HERE}/worker.sh"]'
        )

        self.assertIn("1 follow-up in order", self.step("Check the follow-ups", 0).stdout)
        self.assertIn("accepted", self.step("Review the branch", 0).stdout)

        (self.checkout / "burst.toml").write_text("burst = 1\n")
        self.ok("git", "commit", "--message=Shrink", "burst.toml", cwd=self.checkout, env=author)
        self.assertRegex(self.step("Review the branch", 1).stdout, "N-0001 +unmet")
        (self.checkout / ".okstra/briefs/main/limits-api.md").unlink()
        self.assertIn("FAILED", self.step("Check the follow-ups", 1).stdout)
