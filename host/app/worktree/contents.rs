//! What a worktree holds beside its commit, and putting it back as the commit has it.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use cap_std::ambient_authority;
use cap_std::fs::Dir;

use super::git::Git;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::home::checkouts::KnownWorktree;

/// git is kept from running inside a submodule, whose `.git` file a command may have rewritten.
const NOT_INTO_SUBMODULES: &str = "--ignore-submodules=dirty";
/// So many paths fit on one command line.
const PATHS_AT_ONCE: usize = 100;

/// What differs from the commit.
#[derive(Default)]
pub struct Changes {
    pub tracked: BTreeSet<String>,
    pub untracked: BTreeSet<String>,
}

impl KnownWorktree {
    /// None where it was never completed, or the user has deleted it or its repository.
    fn git(&self) -> Option<Git> {
        let git_folder =
            self.git_folder.as_ref().filter(|it| it.join("HEAD").exists() && self.folder.is_dir())?;
        Some(Git::of_worktree(&self.folder, git_folder))
    }

    pub fn is_usable(&self) -> bool {
        self.git().is_some()
    }

    pub(super) fn require_git(&self) -> Result<Git> {
        self.git().ok_or_else(|| {
            Error::new("io", format!("The worktree {} is gone.", self.folder.display()))
                .hint("Run the command again.")
        })
    }

    pub fn changes(&self) -> Result<Changes> {
        let (git, mut changes, mut rewritten) = (self.require_git()?, Changes::default(), Vec::new());
        let flags = ["--porcelain=v2", "--no-renames", "--untracked-files=all", NOT_INTO_SUBMODULES];
        let entries = git.entries(&[&"status", &"-z", &flags[0], &flags[1], &flags[2], &flags[3]])?;
        for entry in &entries {
            // The fields of a changed file: kind, state, submodule, three modes, two ids and the path.
            match entry.splitn(9, ' ').collect::<Vec<_>>()[..] {
                ["?", ..] => drop(changes.untracked.insert(entry[2..].into())),
                ["1", ".M", _, _, staged, mode, _, id, path] if mode == staged && mode.starts_with("100") => {
                    rewritten.push((path, id));
                }
                ["1" | "u", .., path] => drop(changes.tracked.insert(path.into())),
                _ => {}
            }
        }
        // git also calls a file changed that was committed with other line ends than its attributes ask for.
        for files in rewritten.chunks(PATHS_AT_ONCE) {
            let mut arguments: Vec<&dyn AsRef<OsStr>> = vec![&"hash-object", &"--no-filters", &"--"];
            arguments.extend(files.iter().map(|(path, _)| path as &dyn AsRef<OsStr>));
            let on_disk = git.text(&arguments).unwrap_or_default();
            let is_as_committed = |place: usize, id: &str| on_disk.lines().nth(place) == Some(id);
            let changed = files.iter().enumerate().filter(|(place, (_, id))| !is_as_committed(*place, id));
            changes.tracked.extend(changed.map(|(_, (path, _))| path.to_string()));
        }
        Ok(changes)
    }

    /// What `restore` would undo. Unlike `git diff`, this command heeds no setting such as colours.
    pub fn patch(&self) -> Result<Vec<u8>> {
        self.require_git()?.bytes(&[
            &"diff-index",
            &"--patch",
            &"--binary",
            &NOT_INTO_SUBMODULES,
            &"HEAD",
            &"--",
        ])
    }

    /// Puts the tracked files back as the commit has them.
    pub fn restore(&self) -> Result<()> {
        self.require_git()?.bytes(&[&"reset", &"--quiet", &"--hard"]).map(drop)
    }

    /// A file that cannot be removed stays, as it would have without this.
    pub fn remove_untracked<'a>(&self, paths: impl Iterator<Item = &'a String>) {
        if let Ok(folder) = Dir::open_ambient_dir(&self.folder, ambient_authority()) {
            paths.for_each(|path| drop(folder.remove_file(path)));
        }
    }

    /// Refuses a worktree in which somebody has worked, since a result there would not be the base's.
    pub fn require_untouched(&self) -> Result<()> {
        let changed = self.changes()?.tracked;
        let fault = if self.require_git()?.object("HEAD").as_ref() != Some(&self.base) {
            "is at another commit than the task's base".into()
        } else if let Some(first) = changed.first() {
            format!("has changes to {}, such as {first}", text::count(changed.len(), "file"))
        } else {
            return Ok(());
        };
        let folder = text::shell_word(&self.folder.to_string_lossy());
        Err(Error::new(
            "worktree-changed",
            format!("The task's worktree {folder} {fault}. Nothing was touched."),
        )
        .hint("To start from that work, commit it there and name its commit with --base-ref.")
        .hint("To go on without it, delete that folder. It is made anew, and a branch keeps its commits."))
    }
}
