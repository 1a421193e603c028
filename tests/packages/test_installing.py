"""scripts/try-install, with the binary that the other tests use."""

from support import BINARY, REPOSITORY, Case


class InstallingTest(Case):
    def test_the_archive_the_npm_packages_and_the_wheel_work(self) -> None:
        printed = self.ok(REPOSITORY / "scripts/try-install", BINARY)
        self.assertEqual(printed.splitlines()[:3], ["ok: archive", "ok: npm", "ok: wheel"])
