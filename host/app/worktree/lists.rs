//! Lists of a worktree's files. They can be long, and no sandboxed command may change them, so they lie in its git folder.

use std::fs;
use std::path::PathBuf;

use super::contents::Changes;
use super::git::{join_paths, split_paths};
use crate::base::error::{Error, Result};
use crate::home::checkouts::KnownWorktree;

#[derive(Clone, Copy)]
pub enum List {
    /// From the user's checkout, as `.worktreeinclude` asks.
    Copied,
    /// By the set-up of a disposable worktree, ignored files too.
    MadeBySetup,
    /// By the commands that ran on the base.
    LeftOnTheBase,
    /// Untracked when a command began that has not been seen to end.
    BeforeTheCommand,
}

impl KnownWorktree {
    fn file_of(&self, list: List) -> Result<PathBuf> {
        Ok(self.require_git_folder()?.join(match list {
            List::Copied => "okstra-copied",
            List::MadeBySetup => "okstra-made-by-setup",
            List::LeftOnTheBase => "okstra-left-on-the-base",
            List::BeforeTheCommand => "okstra-before-the-command",
        }))
    }

    pub(super) fn stored(&self, list: List) -> Vec<PathBuf> {
        let bytes = self.file_of(list).ok().and_then(|file| fs::read(file).ok());
        split_paths(&bytes.unwrap_or_default())
    }

    pub(super) fn store(&self, list: List, paths: &[PathBuf]) -> Result<()> {
        let file = self.file_of(list)?;
        fs::write(&file, join_paths(paths)).map_err(Error::io("write", &file))
    }

    /// Returns what to hold the command's leftovers against. After an interrupted one, that is what was there before
    /// it, since its files would otherwise never be known for a command's.
    pub fn begin_command(&self, now: &Changes) -> Result<Changes> {
        if !self.file_of(List::BeforeTheCommand)?.exists() {
            self.store(List::BeforeTheCommand, &Vec::from_iter(now.untracked.iter().cloned()))?;
        }
        let untracked = self.stored(List::BeforeTheCommand).into_iter().collect();
        Ok(Changes { tracked: now.tracked.clone(), untracked })
    }

    pub fn end_command(&self) -> Result<()> {
        let file = self.file_of(List::BeforeTheCommand)?;
        fs::remove_file(&file).map_err(Error::io("remove", &file))
    }

    pub fn note_leftovers_of_the_base(&self, leftovers: &[PathBuf]) -> Result<()> {
        self.store(List::LeftOnTheBase, &[&self.stored(List::LeftOnTheBase), leftovers].concat())
    }
}
