//! Lends cargo's `target/` to a task's worktrees in turn, so that none of them compiles the dependencies from nothing.
//! Other tools keep their artefacts in the package caches, under a digest of what they were built from.
//!
//! The folder is moved, which is atomic, so no two worktrees ever write one. Where it cannot be moved, the command only
//! takes longer, so nothing here is an error.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cap_fs_ext::{DirExt, SystemTimeSpec};

use super::Worktrees;
use super::furnishing::confined;
use crate::home::checkouts::KnownWorktree;

const MANIFEST: &str = "Cargo.toml";
const TARGET: &str = "target";
/// cargo writes one of these at least, and a folder without them is somebody's own.
const MARKS: [&str; 2] = ["CACHEDIR.TAG", ".rustc_info.json"];

impl Worktrees<'_> {
    /// Holds each cache that is not lent, under the id of the worktree that had it last.
    pub(super) fn build_caches(&self) -> PathBuf {
        self.file.beside("build-caches").join(self.task.group.as_str()).join(self.task.task.as_str())
    }

    pub fn with_build_cache<T>(&self, worktree: &KnownWorktree, work: impl FnOnce() -> T) -> T {
        let roots = [Path::new(""), Path::new(&self.repository.prefix)];
        let root = roots.into_iter().find(|root| worktree.folder.join(root).join(MANIFEST).is_file());
        let Some(target) = root.map(|root| root.join(TARGET)) else { return work() };
        self.lend(worktree, &target);
        let result = work();
        self.take_back(worktree, &target);
        result
    }

    fn lend(&self, worktree: &KnownWorktree, target: &Path) -> Option<()> {
        let (caches, inside) = (confined(&self.build_caches()).ok()?, confined(&worktree.folder).ok()?);
        if inside.symlink_metadata(target).is_ok() || caches.rename(shelf(worktree), &inside, target).is_ok()
        {
            return Some(());
        }
        caches.entries().ok()?.flatten().find(|it| caches.rename(it.file_name(), &inside, target).is_ok())?;
        if outdate_artefacts(worktree, target).is_none() {
            inside.remove_dir_all(target).ok()?;
        }
        Some(())
    }

    fn take_back(&self, worktree: &KnownWorktree, target: &Path) -> Option<()> {
        let inside = confined(&worktree.folder).ok()?;
        let is_cargos = inside.symlink_metadata(target).ok()?.is_dir()
            && MARKS.iter().any(|it| inside.exists(target.join(it)));
        if !is_cargos
            || !worktree.require_git().ok()?.paths(&[&"ls-files", &"-z", &"--", &target]).ok()?.is_empty()
        {
            return None;
        }
        fs::create_dir_all(self.build_caches()).ok()?;
        inside.rename(target, &confined(&self.build_caches()).ok()?, shelf(worktree)).ok()
    }
}

fn shelf(worktree: &KnownWorktree) -> String {
    format!("{TARGET}-{}", worktree.id)
}

/// cargo takes an artefact for fresh if it is newer than its sources. These were built from another worktree's, so
/// each source becomes newer than all of them.
fn outdate_artefacts(worktree: &KnownWorktree, target: &Path) -> Option<()> {
    let (git, now) = (worktree.require_git().ok()?, SystemTime::now());
    for entry in ignore::WalkBuilder::new(worktree.folder.join(target)).standard_filters(false).build() {
        let entry = entry.ok()?;
        let found = entry.metadata().ok()?;
        if found.is_symlink() || (found.is_file() && found.modified().ok()? > now) {
            fs::remove_file(entry.path()).ok()?;
        }
    }
    let inside = confined(&worktree.folder).ok()?;
    let later = || Some(SystemTimeSpec::Absolute(cap_std::time::SystemTime::from_std(now)));
    for source in git.paths(&[&"ls-files", &"-z", &"--cached", &"--others", &"--exclude-standard"]).ok()? {
        if !source.starts_with(target) {
            // A file that is tracked may have been deleted.
            let _ = DirExt::set_symlink_times(&inside, &source, None, later());
        }
    }
    let _ = git.run(&[&"update-index", &"-q", &"--refresh"]);
    Some(())
}
