//! git, as okstra runs it for a task: without hooks, without prompts, and whatever the environment points it at.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::base::error::{Error, Result};

/// A hook or an editor that starts okstra sets these for the user's own checkout.
const REDIRECTING: [&str; 5] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];
const SETTINGS: [&str; 4] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "submodule.recurse=false",
    "advice.detachedHead=false",
];

pub struct Git {
    folder: PathBuf,
    git_folder: Option<PathBuf>,
}

impl Git {
    /// For a folder that only the user has written.
    pub fn trusting(folder: &Path) -> Self {
        Self { folder: folder.into(), git_folder: None }
    }

    /// For a worktree. A command that ran in it may have rewritten its `.git` file, so that is never read.
    pub fn of_worktree(folder: &Path, git_folder: &Path) -> Self {
        Self { folder: folder.into(), git_folder: Some(git_folder.into()) }
    }

    pub fn bytes(&self, arguments: &[&dyn AsRef<OsStr>]) -> Result<Vec<u8>> {
        let mut command = Command::new("git");
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        if let Some(git_folder) = &self.git_folder {
            command.arg("--git-dir").arg(git_folder).arg("--work-tree").arg(&self.folder);
        }
        for name in REDIRECTING {
            command.env_remove(name);
        }
        // Without optional locks, `status` does not rewrite the user's index.
        command.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_TERMINAL_PROMPT", "0");
        let output =
            command.args(arguments).current_dir(&self.folder).stdin(Stdio::null()).output().map_err(
                |cause| {
                    Error::new("no-git", format!("git cannot be run: {cause}."))
                        .hint("Install git, and put it on the PATH.")
                },
            )?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let (verb, said) = (arguments[0].as_ref().display(), String::from_utf8_lossy(&output.stderr));
        Err(Error::new("git", format!("git {verb} failed in {}: {}", self.folder.display(), said.trim())))
    }

    /// What it prints, without the last line end.
    pub fn text(&self, arguments: &[&dyn AsRef<OsStr>]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments)?).trim_end_matches('\n').into())
    }

    /// The entries of a command that was given `-z`.
    pub fn entries(&self, arguments: &[&dyn AsRef<OsStr>]) -> Result<Vec<String>> {
        Ok(self.text(arguments)?.split_terminator('\0').map(String::from).collect())
    }

    /// The id of the object that a revision names, if there is one.
    pub fn object(&self, revision: &str) -> Option<String> {
        self.text(&[&"rev-parse", &"--verify", &"--quiet", &"--end-of-options", &revision]).ok()
    }
}
