//! A task's lock. The operating system holds it, so it is released even when its holder is killed.

use std::fs::File;
use std::io;
use std::path::Path;

use super::folder::Folder;
use crate::base::disk;
use crate::base::error::{Error, Result};

const LOCK_FILE: &str = "discussion/.lock";

/// A holder that is cut off between a write and its sync leaves work that looks done, and that a power cut would still
/// take away. So the file has a length until its holder finishes, and whoever finds one syncs before reading on.
pub struct Lock(File);

impl Lock {
    pub fn take(task_folder: &Folder) -> Result<Self> {
        let lock = Self(disk::wait_for_lock(task_folder.lock_file(LOCK_FILE)?, "the discussion's lock")?);
        let mark =
            || if lock.0.metadata()?.len() > 0 { sync_file_system(&lock.0) } else { lock.0.set_len(1) };
        mark().map_err(Error::io("lock", Path::new(LOCK_FILE)))?;
        Ok(lock)
    }

    /// Every write under this lock has been synced.
    pub fn finish(self) {
        // A mark that stays only costs the next holder a sync.
        let _ = self.0.set_len(0);
    }
}

#[cfg(target_os = "linux")]
fn sync_file_system(file: &File) -> io::Result<()> {
    Ok(rustix::fs::syncfs(file)?)
}

#[cfg(not(target_os = "linux"))]
fn sync_file_system(file: &File) -> io::Result<()> {
    rustix::fs::sync();
    file.sync_all()
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A worker that another thread is just starting shares the descriptor, so closing would not unlock at once.
        let _ = self.0.unlock();
    }
}
