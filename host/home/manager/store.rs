//! One file for each manager task, under `OKSTRA_HOME/managers/`.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::ManagerTask;
use crate::base::error::{Error, Result, Warn};
use crate::base::{disk, text};
use crate::home::run_index;

pub const FORMAT: u64 = 1;
const LONGEST_NAME: usize = 120;

pub struct Managers {
    folder: PathBuf,
}

impl Managers {
    pub fn at(home: &Path) -> Self {
        Self { folder: home.join("managers") }
    }

    fn file(&self, name: &str, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", run_index::file_name(name)))
    }

    /// Returns the task, and whether it is new.
    pub fn create(&self, name: &str) -> Result<(ManagerTask, bool)> {
        let is_unfit = |it: char| it.is_whitespace() || it.is_control() || ['/', '\\'].contains(&it);
        if name.is_empty()
            || name.len() > LONGEST_NAME
            || name.starts_with(['.', '-'])
            || name.contains(is_unfit)
        {
            return Err(Error::new("invalid-name", format!("{name:?} cannot name a manager task.")).hint(
                "Use up to 120 bytes of letters of any script, digits and dashes, as in rate-limits.",
            ));
        }
        let _lock = disk::lock(&self.file(name, "lock"))?;
        if let Some(stored) = read(&self.file(name, "json"))? {
            return disk::keep(&self.file(name, "json")).map(|()| (stored, false));
        }
        let task = ManagerTask { format: FORMAT, name: name.into(), synced_at: None, children: Vec::new() };
        self.save(&task)?;
        Ok((task, true))
    }

    /// Needs no lock, since the file is replaced whole.
    pub fn load(&self, name: &str) -> Result<ManagerTask> {
        read(&self.file(name, "json"))?.ok_or_else(|| {
            Error::new("unknown-manager-task", format!("There is no manager task {name}."))
                .hint("okstra manager task list")
                .hint(format!("okstra manager task create {}", text::shell_word(name)))
        })
    }

    /// Nothing is stored when `change` fails.
    pub fn change<T>(&self, name: &str, change: impl FnOnce(&mut ManagerTask) -> Result<T>) -> Result<T> {
        // A mistyped name must not leave a lock file.
        self.load(name)?;
        let _lock = disk::lock(&self.file(name, "lock"))?;
        let mut task = self.load(name)?;
        let outcome = change(&mut task);
        match outcome {
            Ok(_) => self.save(&task)?,
            // A refusal can mean that an earlier command has done the work, so that work is synced first.
            Err(_) => disk::keep(&self.file(name, "json"))?,
        }
        outcome
    }

    /// One file's damage does not hide the others.
    pub fn list(&self, warn: Warn) -> Result<Vec<ManagerTask>> {
        let entries = match fs::read_dir(&self.folder) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(Error::io("read", &self.folder))?,
        };
        let files = entries.flatten().map(|entry| entry.path());
        let mut tasks: Vec<_> = files
            .filter(|file| file.extension().is_some_and(|extension| extension == "json"))
            .filter_map(|file| read(&file).inspect_err(|error| warn(&error.message)).ok().flatten())
            .collect();
        tasks.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(tasks)
    }

    fn save(&self, task: &ManagerTask) -> Result<()> {
        let content =
            serde_json::to_string_pretty(task).map_err(|cause| Error::new("io", cause.to_string()))?;
        disk::replace(&self.file(&task.name, "json"), (content + "\n").as_bytes())
    }
}

fn read(file: &Path) -> Result<Option<ManagerTask>> {
    let bytes = match fs::read(file) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.map_err(Error::io("read", file))?,
    };
    let damaged = |cause| {
        Error::damaged(format!("{} is damaged: {cause}.", file.display()))
            .hint("Mend it, or delete it and add the children again: it holds only references.")
    };
    let stored: Value = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(damaged)?;
    if stored["format"] != FORMAT {
        return Err(Error::new(
            "unknown-format",
            format!("A newer okstra or another program wrote {}.", file.display()),
        )
        .hint("Upgrade okstra. The file was not changed."));
    }
    serde_json::from_value(stored).map_err(damaged)
}
