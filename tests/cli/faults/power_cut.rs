//! What a power cut could still take away. A kill drops no unsynced bytes, so this is worked out from the calls.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::files::{Files, is_kept};
use super::trace::Call;

/// Holds a file system to what POSIX promises: bytes last once their file is synced, a name once its folder is.
pub struct Unsynced {
    existing: BTreeSet<PathBuf>,
    contents: BTreeSet<PathBuf>,
    names: BTreeSet<PathBuf>,
}

impl Unsynced {
    pub fn from(synced: &Files) -> Self {
        Self { existing: synced.paths().collect(), contents: BTreeSet::new(), names: BTreeSet::new() }
    }

    /// Follows one command, and returns what was at risk when it printed its answer.
    pub fn follow(&mut self, calls: &[Call]) -> Option<Vec<PathBuf>> {
        let mut at_answer = None;
        for call in calls.iter().filter(|call| call.succeeded) {
            if call.prints() {
                at_answer = Some(self.at_risk());
            }
            self.apply(call);
        }
        at_answer
    }

    fn apply(&mut self, call: &Call) {
        let is = |start: &str| call.name.starts_with(start);
        match &call.paths[..] {
            [file] if is("write") || is("pwrite") || is("ftruncate") => {
                self.contents.insert(file.clone());
            }
            [path] if (is("mkdir") || call.line.contains("O_CREAT")) && !self.existing.contains(path) => {
                self.existing.insert(path.clone());
                self.names.insert(path.clone());
            }
            [from, to] if is("rename") || is("link") => {
                assert!(
                    !(self.contents.contains(from) && is_kept(to)),
                    "{to:?} got its name before its sync"
                );
                self.existing.insert(to.clone());
                self.names.insert(to.clone());
            }
            [path] if is("unlink") => {
                self.existing.remove(path);
            }
            [path] if is("fsync") || is("fdatasync") => {
                self.contents.remove(path);
                self.names.retain(|name| name.parent() != Some(path));
            }
            _ if is("syncfs") => (self.contents, self.names) = Default::default(),
            _ => {}
        }
    }

    fn at_risk(&self) -> Vec<PathBuf> {
        let kept: Vec<_> = self.existing.iter().filter(|path| is_kept(path) && path.is_file()).collect();
        let leads_to_kept = |path: &&PathBuf| kept.iter().any(|file| Path::starts_with(file, path));
        self.contents.union(&self.names).filter(leads_to_kept).cloned().collect()
    }
}
