//! Sets the scene around a stage: the user's own programs, and a command that is caught in the middle of its work.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::time::Duration;

use serde_json::Value;

use crate::builders::{honest_work_and, stage_row};
use crate::support::Shop;

pub const RUN: &str = "run limits-api";
pub const PART_1: [&str; 2] = ["src/part_1.py", "tests/test_1.sh"];

/// An executor that does its work, says so in `$dir/waiting-STAGE`, and replies only once `$dir/go` exists.
pub fn honest_work_and_wait() -> String {
    honest_work_and("echo > $dir/waiting-$OKSTRA_STAGE; until [ -e $dir/go ]; do sleep 0.05; done")
}

#[track_caller]
pub fn assert_accepted(status: &Value) {
    assert_eq!(status["verdict"], "accepted", "{status:#}");
}

/// Returns the output of what has failed.
#[track_caller]
pub fn assert_blocked_at(status: &Value, gate: &str) -> String {
    let row = stage_row(status, 1);
    assert_eq!(
        [&status["waitsFor"], &row["state"], &row["gate"]],
        ["decision", "blocked", gate],
        "{status:#}"
    );
    format!("{}\n{}", row["failure"]["reason"].as_str().unwrap(), row["failure"]["output"].as_str().unwrap())
}

impl Shop {
    /// `path` is from the project's root.
    pub fn write_program(&self, path: &str, script: &str) {
        self.write(path, format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(self.root.join(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    /// A file in the user's home folder.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.outside.path().join(name)
    }

    #[track_caller]
    pub fn git_in(&self, folder: &Path, line: &str) -> String {
        self.git(&format!("-C {} {line}", folder.display()))
    }

    /// The files in which the task's branch differs from `main`.
    pub fn built_files(&self) -> Vec<String> {
        self.git("diff --name-only main...feature/limits-api").lines().map(String::from).collect()
    }

    /// Starts a command, and returns while it is still running.
    #[track_caller]
    pub fn start_until(&self, line: &str, file: &Path) -> Child {
        let mut child = self.command(&format!("{line} --json")).spawn().unwrap();
        while !file.exists() {
            if child.try_wait().unwrap().is_some() {
                panic!("it ended by itself: {:?}", child.wait_with_output());
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        child
    }

    /// For [`honest_work_and_wait`].
    #[track_caller]
    pub fn start_until_the_executor_waits(&self, line: &str, stage: u32) -> Child {
        self.start_until(line, &self.worker_folder("a").join(format!("waiting-{stage}")))
    }

    pub fn let_the_executor_go(&self) {
        fs::write(self.worker_folder("a").join("go"), "").unwrap();
    }
}
