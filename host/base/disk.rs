//! Whole-file writes and OS locks for the files that the host keeps for itself.

use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use unicode_normalization::UnicodeNormalization;

use super::error::{Error, Result};

const LOCK_PATIENCE: Duration = Duration::from_secs(15);

/// Returns `OKSTRA_HOME`, or else `~/.okstra`. The folder need not exist.
pub fn home() -> Result<PathBuf> {
    let named = std::env::var_os("OKSTRA_HOME").filter(|value| !value.is_empty()).map(PathBuf::from);
    let home = named.or_else(|| Some(std::env::home_dir()?.join(".okstra")));
    let home = home.ok_or_else(|| Error::new("io", "There is no home folder.").hint("Set OKSTRA_HOME."))?;
    std::path::absolute(&home).map_err(Error::io("find", &home))
}

/// A typed path as the disk spells it. An accented letter has two forms in Unicode, and a keyboard may give the other.
pub fn as_stored(typed: &Path) -> PathBuf {
    /// A longer text is a description, and looking up each of its parts would take long.
    const LONGEST_PATH: usize = 4096;
    if typed.as_os_str().is_ascii() || typed.as_os_str().len() > LONGEST_PATH {
        return typed.into();
    }
    let mut stored = PathBuf::new();
    for part in typed {
        let composed = |name: &OsStr| name.to_string_lossy().nfc().collect::<String>();
        let twin = || {
            let names =
                Path::new(".").join(&stored).read_dir().ok()?.flatten().map(|entry| entry.file_name());
            names.filter(|name| composed(name) == composed(part)).min()
        };
        let is_in_doubt = !part.is_ascii() && !stored.join(part).exists();
        let name = is_in_doubt.then(twin).flatten();
        stored.push(name.as_deref().unwrap_or(part));
    }
    stored
}

/// Opens a file that somebody else has chosen. It follows no symlink in the last name, and does not wait for a FIFO.
pub fn open_plain_file(path: &Path) -> io::Result<File> {
    use rustix::fs::{Mode, OFlags};
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let file = match rustix::fs::open(path, flags, Mode::empty()) {
        Err(rustix::io::Errno::LOOP) => return Err(io::Error::other("it is a symlink")),
        opened => File::from(opened?),
    };
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("it is not a file")) }
}

/// Writes beside `path`, syncs and moves into place, so that a reader sees the old bytes or the new.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let write = || {
        let folder = path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // The way to a file is made to last before the file first appears, so later writes need only sync its own folder.
        if !path.exists() {
            sync_folders_above(path)?;
        }
        let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(content)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        File::open(folder).iter().try_for_each(File::sync_all)
    };
    write().map_err(Error::io("write", path))
}

/// Makes an existing file survive a power cut. A resend calls this when it finds its file already in place, because
/// the command that wrote the file may have been killed before it synced the folders.
pub fn keep(path: &Path) -> Result<()> {
    sync_folders_above(path).map_err(Error::io("write", path))
}

/// Syncs the folders that lead to `path`, because a new file or folder survives a power cut only once the folder
/// that holds it is synced. The walk stops at the first folder that is not writable or is on another device, since
/// okstra cannot have created anything there.
pub fn sync_folders_above(path: &Path) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let is_writable = |folder: &&Path| rustix::fs::access(*folder, rustix::fs::Access::WRITE_OK).is_ok();
    let mut folders = path.ancestors().skip(1).take_while(is_writable).flat_map(File::open).peekable();
    let device = |folder: &File| folder.metadata().map(|it| it.dev()).ok();
    let own_device = folders.peek().and_then(device);
    folders.take_while(|folder| device(folder) == own_device).try_for_each(|folder| folder.sync_all())
}

/// Locks `path`, creating it. The lock ends with the returned file, or with the process.
pub fn lock(path: &Path) -> Result<File> {
    wait_for_lock(open_lock(path)?, &path.display().to_string())
}

/// Creates the file if need be, and does not lock it yet.
pub fn open_lock(path: &Path) -> Result<File> {
    let open = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        File::options().create(true).append(true).open(path)
    };
    open().map_err(Error::io("lock", path))
}

/// Locks `file`. If another command holds the lock, this waits for it, and gives up after `LOCK_PATIENCE`.
pub fn wait_for_lock(file: File, name: &str) -> Result<File> {
    let started = Instant::now();
    while !try_lock(&file, name)? {
        if started.elapsed() > LOCK_PATIENCE {
            let message =
                format!("Another okstra command has held {name} for {} s.", LOCK_PATIENCE.as_secs());
            return Err(
                Error::new("locked", message).hint("Run the command again when the other one has finished.")
            );
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    Ok(file)
}

pub fn try_lock(file: &File, name: &str) -> Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(cause)) => Err(Error::io("lock", Path::new(name))(cause)),
    }
}
