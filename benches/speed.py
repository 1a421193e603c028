"""Whole commands, timed against their yardsticks in one run. docs/performance.md has the method."""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import building
import discussing
import listing
from project import GNU_TIME, Setting

GROUPS: dict[str, Callable[[Setting], None]] = {
    "records": discussing.records,
    "check": listing.check,
    "status": listing.status,
    "cycles": discussing.cycles,
    "search": discussing.search,
    "jobs": building.side_by_side,
    "script": building.against_a_script,
    "files": building.ten_times_the_files,
    "stages": building.ten_times_the_stages,
}


def absolute(typed: str) -> Path:
    return Path(typed).absolute()


def main() -> None:
    validators = os.environ.get("OKSTRA_TEST_VALIDATORS", "target/validators")
    parser = argparse.ArgumentParser(prog="benches/run", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)}; by default all")
    parser.add_argument("--okstra", type=absolute, required=True)
    parser.add_argument("--native-status", type=absolute, default="target/component-packaged/examples/status")
    parser.add_argument("--openspec", type=absolute, default=f"{validators}/node_modules/.bin/openspec")
    parser.add_argument(
        "--keep",
        type=absolute,
        metavar="FOLDER",
        help="leaves each project there for profiling, with a script `enter` that runs a command in it; "
        "those of `check` and `status` are used again",
    )
    given = parser.parse_args()
    if unknown := [name for name in given.groups if name not in GROUPS]:
        parser.error(f"there is no group {', '.join(unknown)}")
    if not shutil.which(GNU_TIME):
        sys.exit(f"The benchmark needs GNU time at {GNU_TIME}.")
    with tempfile.TemporaryDirectory() as temporary:
        folder = (given.keep or Path(temporary)).resolve()
        setting = Setting(folder, given.okstra, given.native_status, given.openspec)
        print("| Measure | Figure | Target | From |\n|---|---|---|---|")
        for name in given.groups or GROUPS:
            GROUPS[name](setting)
            shutil.rmtree(setting.spent, ignore_errors=True)


if __name__ == "__main__":
    main()
