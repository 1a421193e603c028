//! A folder that paths cannot lead out of.
//!
//! Below `.okstra/` no symlink is followed at all: a cloned repository can plant one, and a link to the source
//! would stay inside the project and still let a write change it.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, OpenOptions};
use rustix::io::Errno;

use super::denied;
use crate::base::disk;
use crate::base::error::{Error, Result};
use crate::base::random::random_hex;

pub const STORE: &str = ".okstra";
/// A read fills the host's memory before the component's memory limit applies, so it needs a limit of its own.
const READ_LIMIT: u64 = 256 << 20;

pub struct Folder {
    root: Dir,
    root_path: PathBuf,
    /// The folder's path from the project's root. It is empty for the source.
    base: String,
    writable: bool,
}

impl Folder {
    pub fn source(project_root: &Path) -> Result<Self> {
        let root = Dir::open_ambient_dir(project_root, cap_std::ambient_authority());
        let root = root.map_err(Error::io("open", project_root))?;
        Ok(Self { root, root_path: project_root.into(), base: String::new(), writable: false })
    }

    pub fn in_store(project_root: &Path, folder: &str, writable: bool) -> Result<Self> {
        Ok(Self { base: format!("{STORE}/{folder}"), writable, ..Self::source(project_root)? })
    }

    /// The source, for the host to write an export to. It is never granted to the component.
    pub fn for_export(project_root: &Path) -> Result<Self> {
        Ok(Self { writable: true, ..Self::source(project_root)? })
    }

    /// Such a folder may use symlinks among its own files, since nothing is written through them.
    fn is_read_only_source(&self) -> bool {
        self.base.is_empty() && !self.writable
    }

    fn failure(&self, action: &str, path: &str, cause: io::Error) -> Error {
        let machine_failed = Errno::from_io_error(&cause)
            .is_some_and(|errno| [Errno::IO, Errno::MFILE, Errno::NFILE, Errno::NOMEM].contains(&errno));
        let error = Error::io(action, &self.root_path.join(&self.base).join(path))(cause);
        // Paths in the source come from workers' citations, so a bad one is refused and not reported as a disk
        // failure.
        if self.is_read_only_source() && !machine_failed {
            Error::new("denied", error.message)
        } else {
            error
        }
    }

    /// Opens the folder at `path`, and refuses a symlink at every level.
    fn enter(&self, path: &str, create: bool) -> io::Result<Dir> {
        if path.starts_with('/') {
            return Err(escape_error());
        }
        let names: Vec<_> =
            self.base.split('/').chain(path.split('/')).filter(|name| !name.is_empty()).collect();
        names.iter().copied().try_for_each(check_name)?;
        // Linux can refuse every symlink in one call, which counts in a command that opens every file of a store.
        // Only the walk below creates folders, and names the symlink that it meets.
        #[cfg(target_os = "linux")]
        if !names.is_empty() {
            use rustix::fs::{Mode, OFlags, ResolveFlags, openat2};
            let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
            let resolve = ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS;
            match openat2(&self.root, names.join("/"), flags, Mode::empty(), resolve) {
                Ok(folder) => return Ok(Dir::from(folder)),
                Err(Errno::NOENT) if !create => return Err(Errno::NOENT.into()),
                Err(_) => {}
            }
        }
        let mut folder = self.root.try_clone()?;
        for name in names {
            folder = match folder.open_dir_nofollow(name) {
                Err(absent) if create && absent.kind() == ErrorKind::NotFound => {
                    folder
                        .create_dir(name)
                        .or_else(|cause| folder.is_dir(name).then_some(()).ok_or(cause))?;
                    sync(&folder)?;
                    folder.open_dir_nofollow(name)
                }
                opened => opened,
            }
            .map_err(|cause| explain_if_symlink(&folder, name, cause))?;
        }
        Ok(folder)
    }

    fn parent<'a>(&self, path: &'a str, create: bool) -> io::Result<(Dir, &'a str)> {
        let (parent, name) = path.rsplit_once('/').unwrap_or(("", path));
        path.split('/').try_for_each(check_name)?;
        Ok((self.enter(parent, create)?, name))
    }

    fn write<T>(&self, path: &str, write: impl FnOnce(&Dir, &str) -> io::Result<T>) -> Result<T> {
        if !self.writable {
            return Err(denied(&format!("a write to {path}")));
        }
        let written = self.parent(path, true).and_then(|(folder, name)| write(&folder, name));
        written.map_err(|cause| self.failure("write", path, cause))
    }

    /// Returns the requested bytes and the size of the whole file, or `None` if there is no such file.
    pub fn read(&self, path: &str, offset: u64, limit: u32) -> Result<Option<(Vec<u8>, u64)>> {
        let read = || {
            let mut file = if self.is_read_only_source() {
                require_regular_file(
                    self.root.open_with(path, OpenOptions::new().read(true).nonblock(true))?,
                )?
            } else {
                self.parent(path, false)
                    .and_then(|(folder, name)| open(&folder, name, OpenOptions::new().read(true)))?
            };
            let size = file.metadata()?.len();
            let wanted = size.saturating_sub(offset).min(limit.into());
            if wanted > READ_LIMIT {
                return Err(io::Error::other("it is over the limit of 256 MiB for one read"));
            }
            let mut bytes = Vec::with_capacity(wanted as usize);
            file.seek(SeekFrom::Start(offset))?;
            file.take(wanted).read_to_end(&mut bytes)?;
            Ok((bytes, size))
        };
        absent_as_none(read()).map_err(|cause| self.failure("read", path, cause))
    }

    pub fn entries(&self, path: &str) -> Result<Vec<String>> {
        let list = || {
            let names = self
                .enter(path, false)?
                .entries()?
                .map(|entry| Ok(entry?.file_name().to_string_lossy().into()));
            names.collect::<io::Result<_>>()
        };
        Ok(absent_as_none(list()).map_err(|cause| self.failure("list", path, cause))?.unwrap_or_default())
    }

    pub fn append(&self, path: &str, text: &str) -> Result<()> {
        self.write(path, |folder, name| {
            let mut file =
                refuse_hard_link(open(folder, name, OpenOptions::new().append(true).create(true))?)?;
            let size = file.metadata()?.len();
            // A full disk may accept only part of the text. Readers would ignore that part, but git would commit
            // it, so it is cut off again.
            file.write_all(text.as_bytes()).inspect_err(|_| drop(file.set_len(size)))?;
            file.sync_data()?;
            if size == 0 { sync(folder) } else { Ok(()) }
        })
    }

    pub fn truncate(&self, path: &str, size: u64) -> Result<()> {
        self.write(path, |folder, name| {
            let file = refuse_hard_link(open(folder, name, OpenOptions::new().write(true))?)?;
            file.set_len(size.min(file.metadata()?.len()))?;
            file.sync_data()
        })
    }

    /// Writes a new file. If the path is taken, this changes nothing and returns false.
    pub fn create(&self, path: &str, bytes: &[u8]) -> Result<bool> {
        self.write(path, |folder, name| {
            if folder.symlink_metadata(name).is_ok() {
                return Ok(false);
            }
            let temporary = Temporary::write(folder, unique_name()?, bytes, true)?;
            match folder.hard_link(&temporary.name, folder, name) {
                Err(taken) if taken.kind() == ErrorKind::AlreadyExists => return Ok(false),
                // Some file systems have no hard links. A rename could overwrite, but the task's lock keeps a
                // second writer out.
                Err(_) => folder.rename(&temporary.name, folder, name)?,
                Ok(()) => {}
            }
            sync(folder).map(|()| true)
        })
    }

    pub fn replace(&self, path: &str, bytes: &[u8], durable: bool) -> Result<()> {
        self.write(path, |folder, name| replace_via_temporary(folder, unique_name()?, name, bytes, durable))
    }

    /// Replaces a file outside the store, where git does not ignore temporary files. The temporary name is fixed,
    /// so that a resend removes the file that a killed command left. The caller must therefore be the only writer.
    pub fn replace_alone(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.write(path, |folder, name| {
            let temporary_name = format!(".{name}.tmp");
            absent_as_none(folder.remove_file(&temporary_name))?;
            replace_via_temporary(folder, temporary_name, name, bytes, true)
        })
    }

    pub fn rename(&self, path: &str, to: &str) -> Result<()> {
        self.write(to, |to_folder, to_name| {
            let (folder, name) = self.parent(path, false)?;
            folder.rename(name, to_folder, to_name)?;
            sync(to_folder)
        })
    }

    pub fn lock_file(&self, path: &str) -> Result<File> {
        self.write(path, |folder, name| {
            // The lock's folders are created before any lock is held. The command that created them may have been
            // killed before it synced them, so whoever creates the lock file syncs them again.
            if !folder.exists(name) {
                disk::sync_folders_above(&self.root_path.join(&self.base).join(path))?;
            }
            refuse_hard_link(open(folder, name, OpenOptions::new().append(true).create(true))?)
        })
    }
}

fn escape_error() -> io::Error {
    io::Error::new(ErrorKind::PermissionDenied, "the path leads out of the granted folder")
}

fn check_name(name: &str) -> io::Result<()> {
    match name {
        "" | "." | ".." => Err(escape_error()),
        // Git runs the programs that a repository's configuration names.
        _ if name.eq_ignore_ascii_case(".git") => Err(io::Error::other("the name .git is git's own")),
        _ => Ok(()),
    }
}

fn explain_if_symlink(folder: &Dir, name: &str, cause: io::Error) -> io::Error {
    if folder.symlink_metadata(name).is_ok_and(|found| found.is_symlink()) {
        io::Error::other(format!("{name} is a symlink, and okstra follows none in its store or an export"))
    } else {
        cause
    }
}

/// Opens a regular file. The call is non-blocking, because opening a FIFO would otherwise wait for ever.
fn open(folder: &Dir, name: &str, options: &mut OpenOptions) -> io::Result<File> {
    let opened = folder.open_with(name, options.follow(FollowSymlinks::No).nonblock(true));
    require_regular_file(opened.map_err(|cause| explain_if_symlink(folder, name, cause))?)
}

fn require_regular_file(file: cap_std::fs::File) -> io::Result<File> {
    if file.metadata()?.is_file() { Ok(file.into_std()) } else { Err(io::Error::other("it is not a file")) }
}

/// Refuses a hard link, because a write in place would also change the file under its other name, which may be
/// outside the folder.
fn refuse_hard_link(file: File) -> io::Result<File> {
    match file.metadata()?.nlink() {
        0 | 1 => Ok(file),
        _ => Err(io::Error::other("it is a hard link to another file; put a copy in its place")),
    }
}

fn absent_as_none<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        found => found.map(Some),
    }
}

/// A folder's own handle cannot be synced on Linux, so it is opened again.
fn sync(folder: &Dir) -> io::Result<()> {
    folder.open(".")?.sync_all()
}

fn replace_via_temporary(
    folder: &Dir,
    temporary: String,
    name: &str,
    bytes: &[u8],
    durable: bool,
) -> io::Result<()> {
    folder.rename(&Temporary::write(folder, temporary, bytes, durable)?.name, folder, name)?;
    if durable { sync(folder) } else { Ok(()) }
}

/// The name matches `.*.tmp`, which every store's `.gitignore` lists.
fn unique_name() -> io::Result<String> {
    Ok(format!(".{}.tmp", random_hex().map_err(io::Error::other)?))
}

/// A file that is written beside its destination, so that the destination appears whole or not at all.
///
/// `cap_tempfile::TempFile` cannot do this job. It names the file with a bare UUID before it renames it, even on
/// Linux, so a command killed at that moment would leave a file that git commits and that no resend can find.
/// It also always overwrites the destination, which [`Folder::create`] must never do.
struct Temporary<'a> {
    folder: &'a Dir,
    name: String,
}

impl<'a> Temporary<'a> {
    fn write(folder: &'a Dir, name: String, bytes: &[u8], durable: bool) -> io::Result<Self> {
        let mut file = open(folder, &name, OpenOptions::new().write(true).create_new(true))?;
        let temporary = Self { folder, name };
        file.write_all(bytes)?;
        if durable {
            file.sync_all()?;
        }
        Ok(temporary)
    }
}

impl Drop for Temporary<'_> {
    fn drop(&mut self) {
        // This fails harmlessly if the file has been renamed into place.
        let _ = self.folder.remove_file(&self.name);
    }
}
