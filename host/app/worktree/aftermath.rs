//! What is left of a git whose okstra was killed: either git itself, which goes on, or its lock files, if it died too.
//!
//! A mark is a file that exists while git runs. git has it as its input and so holds its lock, also once okstra is gone.
//! A mark that is there and unlocked thus tells of a git that nobody has seen end, and that is no longer running.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::Worktrees;
use crate::app::dispatch::attempts::refuse_if_cancelled;
use crate::base::disk;
use crate::base::error::{Error, Result};
use crate::home::checkouts::KnownWorktree;

const POLL: Duration = Duration::from_millis(20);

/// It is taken away when it is dropped.
pub struct Mark(PathBuf);

impl Mark {
    /// Keep it until `git` has ended.
    pub fn on(git: &mut Command, path: &Path) -> Result<Self> {
        let set = || {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            let file = File::options().create(true).read(true).append(true).open(path)?;
            file.lock_shared().map(|()| file)
        };
        git.stdin(set().map_err(Error::io("lock", path))?);
        Ok(Self(path.into()))
    }
}

impl Drop for Mark {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

/// How long to wait for a git that goes on.
pub struct Patience<'a> {
    pub deadline: &'a dyn Fn() -> Result<Duration>,
    pub cancelled: &'a AtomicBool,
}

impl KnownWorktree {
    /// It lies beside the worktree, where it can be before that is made, and where no sandboxed command can write.
    pub(super) fn mark(&self) -> PathBuf {
        let name = self.folder.file_name().unwrap_or_default().display();
        self.folder.with_file_name(format!(".{name}.git-runs"))
    }
}

impl Worktrees<'_> {
    /// For the worktrees of one stage, or else those of none. Hold the lock under which they are used.
    pub fn recover(&self, of_stage: Option<u32>, patience: &Patience) -> Result<()> {
        let known = self.file.read()?;
        let mut worktrees = known.worktrees_of(self.task).filter(|it| it.purpose.stage() == of_stage);
        worktrees.try_for_each(|worktree| self.recover_one(worktree, patience))?;
        if of_stage.is_none() { self.finish_advancing() } else { Ok(()) }
    }

    pub fn recover_one(&self, worktree: &KnownWorktree, patience: &Patience) -> Result<()> {
        self.recover_from(&worktree.mark(), patience, || {
            let own = worktree.git_folder.iter().flat_map(|it| it.read_dir()).flatten().flatten();
            let own = own.map(|file| file.path()).filter(|it| it.extension().is_some_and(|it| it == "lock"));
            let of_the_branch = worktree.branch.iter().map(|it| self.lock_of(&format!("refs/heads/{it}")));
            own.map(Ok).chain(of_the_branch).collect()
        })
    }

    /// The file by which git locks a ref.
    pub fn lock_of(&self, reference: &str) -> Result<PathBuf> {
        let file = self.repository.git.text(&[&"rev-parse", &"--git-path", &format!("{reference}.lock")])?;
        Ok(self.repository.top.join(file))
    }

    /// `locks` are the files that the marked git may have held. Without a mark, they are somebody else's and stay.
    pub fn recover_from(
        &self,
        mark: &Path,
        patience: &Patience,
        locks: impl FnOnce() -> Result<Vec<PathBuf>>,
    ) -> Result<()> {
        let file = match File::options().append(true).open(mark) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(()),
            opened => opened.map_err(Error::io("open", mark))?,
        };
        let is_free = || disk::try_lock(&file, &mark.to_string_lossy());
        if !is_free()? {
            (self.warn)("An okstra command that was killed has left git running. Waiting for it.");
            let (started, deadline) = (Instant::now(), (patience.deadline)()?);
            while !is_free()? {
                refuse_if_cancelled(patience.cancelled)?;
                if started.elapsed() > deadline {
                    let message = format!("That git has not ended in {} s.", deadline.as_secs());
                    return Err(Error::new("locked", message)
                        .hint("It may be waiting for a hook or a password. End it, and run this again."));
                }
                std::thread::sleep(POLL);
            }
        }
        for lock in locks()?.iter().filter(|lock| lock.is_file()) {
            fs::remove_file(lock).map_err(Error::io("remove", lock))?;
            (self.warn)(&format!("Removed {}, which git left when it was killed.", lock.display()));
        }
        fs::remove_file(mark).map_err(Error::io("remove", mark))
    }
}
