//! The panes that okstra has opened on this machine, with a folder for each.
//!
//! Two locks tell what goes on in a pane, and a kill cannot leave either of them behind. The okstra that runs a worker
//! holds the lock on `call`. The viewer, which is the program in the pane, holds the one on `viewer`. The viewer ends
//! when the folder is removed.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::disk;
use crate::base::error::{Error, Result};
use crate::base::random::random_hex;
use crate::model::TaskKey;

const FOLDER: &str = "panes";
const RECORD: &str = "pane.json";
/// Its first line names the latest call. A second line says how that call has ended.
const CALL: &str = "call";
const VIEWER: &str = "viewer";
const LOG: &str = "live.log";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    pub address: Address,
    pub opened_at_ms: i64,
    pub occupant: Occupant,
}

/// Whose call a pane shows, or showed last.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Occupant {
    pub project_root: String,
    pub task: TaskKey,
    pub worker: String,
    pub stage: Option<u32>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "multiplexer", rename_all = "kebab-case")]
pub enum Address {
    /// Every tmux server counts its panes from `%0`, so `origin` names the server and the pane's own process.
    Tmux { socket: String, id: String, origin: String },
    /// Both ids are UUIDs.
    Cmux { socket: Option<String>, workspace: String, id: String },
}

#[derive(PartialEq)]
pub enum Viewer {
    NotStarted,
    Running,
    Ended,
}

pub struct Pane {
    pub folder: PaneFolder,
    pub record: Record,
}

/// All panes. Only one okstra at a time opens, takes or closes any.
pub struct Registry {
    folder: PathBuf,
    _lock: File,
}

impl Registry {
    pub fn exists_in(home: &Path) -> bool {
        home.join(FOLDER).exists()
    }

    pub fn lock(home: &Path) -> Result<Self> {
        let folder = home.join(FOLDER);
        let lock = disk::lock(&folder.join(".lock"))?;
        // A home folder may be a repository of dotfiles.
        let ignore_file = folder.join(".gitignore");
        if !ignore_file.exists() {
            disk::replace(&ignore_file, b"*\n")?;
        }
        Ok(Self { folder, _lock: lock })
    }

    fn folders(&self) -> Result<impl Iterator<Item = PaneFolder>> {
        let entries = self.folder.read_dir().map_err(Error::io("read", &self.folder))?.flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        Ok(folders.map(|entry| PaneFolder(entry.path())))
    }

    /// The oldest comes first. A pane whose viewer has ended is left out.
    pub fn panes(&self) -> Result<Vec<Pane>> {
        let mut panes: Vec<_> = self
            .folders()?
            .filter_map(|folder| Some(Pane { record: folder.live_record()?, folder }))
            .collect();
        panes.sort_by_key(|pane| pane.record.opened_at_ms);
        Ok(panes)
    }

    /// Removes what is left of panes that are gone, and of any that a killed okstra had not yet recorded.
    pub fn sweep(&self) -> Result<()> {
        self.folders()?.filter(|folder| folder.live_record().is_none()).try_for_each(|folder| folder.remove())
    }

    pub fn new_folder(&self) -> Result<PaneFolder> {
        let path = self.folder.join(random_hex()?);
        let make = || {
            DirBuilder::new().mode(0o700).create(&path)?;
            File::create_new(path.join(CALL))
        };
        make().map_err(Error::io("write", &path))?;
        Ok(PaneFolder(path))
    }
}

#[derive(Clone)]
pub struct PaneFolder(pub PathBuf);

pub struct LatestCall {
    pub title: String,
    /// None while it runs, and after its okstra was killed.
    pub outcome: Option<String>,
}

/// The lock is shared, so that two who only look do not take each other for the holder.
fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| match file.try_lock_shared() {
        // A child that is being started has a copy of the descriptor, so closing ours might not end the lock.
        Ok(()) => file.unlock().is_err(),
        Err(cause) => matches!(cause, TryLockError::WouldBlock),
    })
}

impl PaneFolder {
    pub fn log(&self) -> PathBuf {
        self.0.join(LOG)
    }

    fn live_record(&self) -> Option<Record> {
        let record = serde_json::from_slice(&fs::read(self.0.join(RECORD)).ok()?).ok()?;
        (self.viewer() != Viewer::Ended).then_some(record)
    }

    pub fn write_record(&self, record: &Record) -> Result<()> {
        disk::replace(&self.0.join(RECORD), serde_json::json!(record).to_string().as_bytes())
    }

    pub fn is_working(&self) -> bool {
        is_locked(&self.0.join(CALL))
    }

    /// None once the folder is removed.
    pub fn latest_call(&self) -> Option<LatestCall> {
        let bytes = fs::read(self.0.join(CALL)).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        let mut lines = text.lines().map(String::from);
        Some(LatestCall { title: lines.next().unwrap_or_default(), outcome: lines.next() })
    }

    /// Hold the registry, and see first that nobody is working here.
    pub fn begin_call(&self, title: &str) -> Result<RunningCall> {
        let path = self.0.join(CALL);
        let file = File::options().write(true).open(&path).map_err(Error::io("write", &path))?;
        let mut file = disk::wait_for_lock(file, "a pane")?;
        file.set_len(0).and_then(|()| writeln!(file, "{title}")).map_err(Error::io("write", &path))?;
        Ok(RunningCall(file))
    }

    pub fn viewer(&self) -> Viewer {
        let path = self.0.join(VIEWER);
        if !path.metadata().is_ok_and(|file| file.len() > 0) {
            Viewer::NotStarted
        } else if is_locked(&path) {
            Viewer::Running
        } else {
            Viewer::Ended
        }
    }

    /// The viewer writes the file only once it has the lock, so that it is not taken for ended in between.
    pub fn start_viewing(&self) -> io::Result<File> {
        let mut file = File::create_new(self.0.join(VIEWER))?;
        file.lock()?;
        writeln!(file, "{}", std::process::id())?;
        Ok(file)
    }

    /// Removes only okstra's own files, because the viewer takes its folder from the command line.
    pub fn remove(&self) -> Result<()> {
        for path in [RECORD, CALL, VIEWER, LOG].map(|name| self.0.join(name)) {
            match fs::remove_file(&path) {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                    return Err(Error::io("remove", &path)(cause));
                }
                _ => {}
            }
        }
        // Somebody else may have removed it, or have put a file into it.
        let _ = fs::remove_dir(&self.0);
        Ok(())
    }
}

/// Keeps other calls out of the pane, and keeps `team reclaim` from closing it.
pub struct RunningCall(File);

impl RunningCall {
    pub fn end(mut self, outcome: &str) {
        // Without its outcome, the pane only says that the call was interrupted.
        let _ = writeln!(self.0, "{outcome}");
        let _ = self.0.unlock();
    }
}
