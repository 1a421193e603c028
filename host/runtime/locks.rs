//! A task's lock. The operating system holds it, so it is released even when its holder is killed.

use std::fs::File;
use std::io;
use std::path::Path;

use super::folder::Folder;
use crate::base::disk;
use crate::base::error::{Error, Result};

const LOCK_FILE: &str = "discussion/.lock";

/// The lock file doubles as a dirty flag: its length is 1 while a holder is at work, and 0 once it has finished.
///
/// A holder that is killed between a write and its sync leaves data that looks stored, but that a power cut would
/// still lose. So whoever finds the flag set syncs the whole file system before relying on that data.
pub struct Lock(File);

impl Lock {
    pub fn take(task_folder: &Folder) -> Result<Self> {
        let lock = Self(disk::wait_for_lock(task_folder.lock_file(LOCK_FILE)?, "the discussion's lock")?);
        lock.set_dirty_flag().map_err(Error::io("lock", Path::new(LOCK_FILE)))?;
        Ok(lock)
    }

    fn set_dirty_flag(&self) -> io::Result<()> {
        let was_left_dirty = self.0.metadata()?.len() > 0;
        if was_left_dirty { sync_file_system(&self.0) } else { self.0.set_len(1) }
    }

    /// Clears the dirty flag and releases the lock. Call it only when every write under the lock has been synced.
    pub fn finish(self) {
        // If this fails, the flag stays set, which only costs the next holder a needless sync.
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
        // Closing the file might not unlock it at once, because a worker that another thread is just starting holds
        // a copy of the descriptor.
        let _ = self.0.unlock();
    }
}
