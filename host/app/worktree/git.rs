//! git, as okstra runs it for a task: without hooks, without prompts, and whatever the environment points it at.

use std::ffi::OsStr;
use std::io::{self, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::aftermath::Mark;
use crate::base::error::{Error, Result};
use crate::model::lifecycle::Commit;

/// A hook or an editor that starts okstra sets these for the user's own checkout.
const REDIRECTING: [&str; 5] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];
const SETTINGS: [&str; 3] = ["core.fsmonitor=false", "submodule.recurse=false", "advice.detachedHead=false"];

pub type Arguments<'a> = &'a [&'a dyn AsRef<OsStr>];

#[derive(Clone)]
pub struct Git {
    folder: PathBuf,
    git_folder: Option<PathBuf>,
    index: Option<PathBuf>,
    mark: Option<PathBuf>,
}

impl Git {
    /// For a folder that only the user has written.
    pub fn trusting(folder: &Path) -> Self {
        Self { folder: folder.into(), git_folder: None, index: None, mark: None }
    }

    /// For a worktree. A command that ran in it may have rewritten its `.git` file, so that is never read.
    pub fn of_worktree(folder: &Path, git_folder: &Path) -> Self {
        Self { git_folder: Some(git_folder.into()), ..Self::trusting(folder) }
    }

    pub(super) fn with_index(&self, index: PathBuf) -> Self {
        Self { index: Some(index), mark: None, ..self.clone() }
    }

    /// [`Self::run`] then sets this [`Mark`].
    pub(super) fn marked(&self, mark: PathBuf) -> Self {
        Self { mark: Some(mark), ..self.clone() }
    }

    fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting]));
        if let Some(git_folder) = &self.git_folder {
            command.arg("--git-dir").arg(git_folder).arg("--work-tree").arg(&self.folder);
        }
        for name in REDIRECTING {
            command.env_remove(name);
        }
        command.envs(self.index.iter().map(|index| ("GIT_INDEX_FILE", index)));
        command.current_dir(&self.folder).stdin(Stdio::null());
        command
    }

    /// git as the user would run it, with prompts and the hooks of this folder. Add its verb, and run it attended.
    pub fn as_the_user(&self, hooks: &Path) -> Command {
        let mut command = self.command();
        command
            .arg("-c")
            .arg(OsStr::from_bytes(&[b"core.hooksPath=", hooks.as_os_str().as_bytes()].concat()));
        command
    }

    /// It cannot be asked for like another setting, since okstra's own calls override it.
    pub(super) fn configured_hooks(&self) -> Option<PathBuf> {
        let output = self.command().args(["config", "--path", "--get", "core.hooksPath"]).output().ok()?;
        output.status.success().then(|| OsStr::from_bytes(output.stdout.trim_ascii_end()).into())
    }

    fn output(&self, command: &mut Command, arguments: Arguments) -> Result<Vec<u8>> {
        // Without optional locks, `status` does not rewrite the user's index.
        command.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_TERMINAL_PROMPT", "0");
        command.args(["-c", "core.hooksPath=/dev/null"]).args(arguments);
        let output = command.output().map_err(|cause| {
            Error::new("no-git", format!("git cannot be run: {cause}."))
                .hint("Install git, and put it on the PATH.")
        })?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let (verb, said) = (arguments[0].as_ref().display(), String::from_utf8_lossy(&output.stderr));
        Err(Error::new("git", format!("git {verb} failed in {}: {}", self.folder.display(), said.trim())))
    }

    pub fn bytes(&self, arguments: Arguments) -> Result<Vec<u8>> {
        self.output(&mut self.command(), arguments)
    }

    /// Whatever changes a worktree or a branch is run this way.
    pub fn run(&self, arguments: Arguments) -> Result<()> {
        let mut command = self.command();
        let _mark = self.mark.as_ref().map(|mark| Mark::on(&mut command, mark)).transpose()?;
        self.output(&mut command, arguments).map(drop)
    }

    /// The input goes through a file, so that neither side can block on a full pipe.
    pub fn feed(&self, arguments: Arguments, input: &[u8]) -> Result<Vec<u8>> {
        let stored = || -> io::Result<_> {
            let mut file = tempfile::tempfile()?;
            file.write_all(input)?;
            file.rewind().map(|()| file)
        };
        let input = stored().map_err(Error::io("write to", &std::env::temp_dir()))?;
        self.output(self.command().stdin(input), arguments)
    }

    /// What it prints, without the last line end.
    pub fn text(&self, arguments: Arguments) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments)?).trim_end_matches('\n').into())
    }

    /// The entries of a command that was given `-z`.
    pub fn entries(&self, arguments: Arguments) -> Result<Vec<String>> {
        Ok(self.text(arguments)?.split_terminator('\0').map(String::from).collect())
    }

    /// The same for a list of files, whose names need not be UTF-8.
    pub fn paths(&self, arguments: Arguments) -> Result<Vec<PathBuf>> {
        Ok(split_paths(&self.bytes(arguments)?))
    }

    /// The id of the object that a revision names, if there is one.
    pub fn object(&self, revision: &str) -> Option<String> {
        self.text(&[&"rev-parse", &"--verify", &"--quiet", &"--end-of-options", &revision]).ok()
    }

    /// One command gives both ids, since this is asked before every step of a task.
    pub fn commit_at(&self, revision: &str) -> Option<Commit> {
        // `rev-list` would take a range too, and no ref's name has two dots in a row.
        let wanted = Some(format!("{revision}^{{commit}}")).filter(|it| !it.contains(".."))?;
        let listed = self
            .text(&[&"rev-list", &"--max-count=1", &"--format=%T", &"--end-of-options", &wanted, &"--"])
            .ok()?;
        let (commit, tree) = listed.strip_prefix("commit ")?.split_once('\n')?;
        Some(Commit { commit: commit.into(), tree: tree.into() })
    }

    pub fn head_of(&self, branch: &str) -> Option<String> {
        self.object(&format!("refs/heads/{branch}"))
    }

    /// None where HEAD is detached.
    pub fn current_branch(&self) -> Option<String> {
        let name = self.text(&[&"symbolic-ref", &"--quiet", &"HEAD"]).ok()?;
        name.strip_prefix("refs/heads/").map(String::from)
    }

    /// A commit is its own ancestor.
    pub fn is_ancestor(&self, earlier: &str, later: &str) -> bool {
        self.run(&[&"merge-base", &"--is-ancestor", &"--end-of-options", &earlier, &later]).is_ok()
    }
}

pub(super) fn split_paths(listed: &[u8]) -> Vec<PathBuf> {
    let names = listed.split(|byte| *byte == 0).filter(|name| !name.is_empty());
    names.map(|name| OsStr::from_bytes(name).into()).collect()
}

pub(super) fn join_paths<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Vec<u8> {
    paths.into_iter().flat_map(|path| [path.as_os_str().as_bytes(), b"\0"].concat()).collect()
}
