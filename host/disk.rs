//! Whole-file writes and OS locks for the files that the host keeps for itself.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::error::{Error, Result};

const LOCK_PATIENCE: Duration = Duration::from_secs(15);

/// `OKSTRA_HOME`, else `~/.okstra`. It need not exist.
pub fn home() -> Result<PathBuf> {
    let named = std::env::var_os("OKSTRA_HOME").filter(|value| !value.is_empty()).map(PathBuf::from);
    let home = named.or_else(|| Some(std::env::home_dir()?.join(".okstra")));
    let home = home.ok_or_else(|| Error::new("io", "There is no home folder.").hint("Set OKSTRA_HOME."))?;
    std::path::absolute(&home).map_err(Error::io("find", &home))
}

/// Writes beside `path`, syncs and moves into place, so that a reader sees the old bytes or the new.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let write = || {
        let folder = path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(content)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        File::open(folder)?.sync_all()
    };
    write().map_err(Error::io("write", path))
}

/// Locks `path`, creating it. The lock ends with the returned file, or with the process.
pub fn lock(path: &Path) -> Result<File> {
    let open = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        File::options().create(true).append(true).open(path)
    };
    let file = open().map_err(Error::io("lock", path))?;
    match wait_for_lock(&file).map_err(Error::io("lock", path))? {
        true => Ok(file),
        false => Err(Error::new("locked", format!("Another okstra command still holds {}.", path.display()))
            .hint("Run the command again when the other one has finished.")),
    }
}

/// False when a live holder outlasts our patience.
pub fn wait_for_lock(file: &File) -> io::Result<bool> {
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(true),
            Err(TryLockError::Error(cause)) => return Err(cause),
            Err(TryLockError::WouldBlock) if started.elapsed() > LOCK_PATIENCE => return Ok(false),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(2)),
        }
    }
}
