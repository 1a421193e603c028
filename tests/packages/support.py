"""What the tests of this folder share. main.rs sets the variables that they need."""

import functools
import http.server
import os
import shutil
import subprocess
import tempfile
import threading
import unittest
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parent.parent
BINARY = Path(os.environ["OKSTRA_BINARY"])


def run(*command: str | Path, **options: Any) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, **{"input": "", **options})


def write_script(path: Path, lines: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{lines}\n")
    path.chmod(0o755)
    return path


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def ok(self, *command: str | Path, **options: Any) -> str:
        ran = run(*command, **options)
        self.assertEqual(ran.returncode, 0, ran.stdout + ran.stderr)
        return ran.stdout

    def path_with(self, programs: str) -> Path:
        """A folder for PATH, on which no agent of this machine can be found."""
        folder = self.scratch / "tools"
        folder.mkdir()
        for program in programs.split():
            (folder / program).symlink_to(shutil.which(program) or self.fail(f"install {program}"))
        return folder

    def serve(self, folder: Path) -> tuple[str, list[str]]:
        """Serves a folder on loopback. Gives its address, and a list that gathers the paths asked for."""
        asked: list[str] = []

        class Handler(http.server.SimpleHTTPRequestHandler):
            def log_message(self, *_: Any) -> None:
                asked.append(self.path)

        server = http.server.ThreadingHTTPServer(
            ("127.0.0.1", 0), functools.partial(Handler, directory=folder)
        )
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}", asked
