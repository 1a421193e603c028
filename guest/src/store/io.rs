//! The imports as traits, so that the same rules run in the component and in native tests.

use std::any::Any;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use unicode_normalization::UnicodeNormalization;

use crate::base::error::{Error, OkUnlessIo, Result};
use crate::base::text;
use crate::base::wit::{MemoryEntry, Scope, ToolOutput};
use crate::model::FORMAT;

/// The most that any stored file may hold.
pub const STORED_LIMIT: usize = 256 << 20;

pub trait Host {
    fn open(&self, scope: &Scope) -> Result<Rc<dyn Files>>;
    /// The lock is held until the value is dropped.
    fn lock(&self) -> Result<Box<dyn Any>>;
    fn memory_add(&self, entry: &MemoryEntry) -> Result<ToolOutput>;
}

/// `wit/imports.wit` says what each operation promises.
pub trait Files {
    /// Some of a file's bytes, and the size of the whole.
    fn read(&self, path: &str, offset: u64, limit: u32) -> Result<Option<(Vec<u8>, u64)>>;
    fn entries(&self, path: &str) -> Result<Vec<String>>;
    fn append(&self, path: &str, text: &str) -> Result<()>;
    fn truncate(&self, path: &str, size: u64) -> Result<()>;
    fn create(&self, path: &str, bytes: &[u8]) -> Result<bool>;
    fn replace(&self, path: &str, text: &str, durable: bool) -> Result<()>;
    fn rename(&self, path: &str, to: &str) -> Result<()>;
}

/// A granted folder or one below it, which knows the path that a person would recognise it by.
#[derive(Clone)]
pub struct Folder {
    files: Rc<dyn Files>,
    prefix: String,
    shown_as: String,
}

impl Folder {
    pub fn open(host: &dyn Host, scope: Scope, shown_as: impl Into<String>) -> Result<Self> {
        Ok(Self { files: host.open(&scope)?, prefix: String::new(), shown_as: shown_as.into() })
    }

    pub fn source(host: &dyn Host) -> Result<Self> {
        Self::open(host, Scope::Source, "")
    }

    pub fn store(host: &dyn Host, project_root: Option<&str>) -> Result<Self> {
        let shown_as = project_root.map_or(".okstra/".into(), |root| format!("{root}/.okstra/"));
        Self::open(host, Scope::Store(project_root.map(String::from)), shown_as)
    }

    pub fn below(&self, folder: &str) -> Self {
        Self { prefix: format!("{}{folder}/", self.prefix), ..self.clone() }
    }

    pub fn shown(&self, path: &str) -> String {
        format!("{}{}{path}", self.shown_as, self.prefix)
    }

    fn full(&self, path: &str) -> String {
        format!("{}{path}", self.prefix)
    }

    pub fn chunk(&self, path: &str, offset: u64, limit: u32) -> Result<Option<(Vec<u8>, u64)>> {
        self.files.read(&self.full(path), offset, limit)
    }

    pub fn exists(&self, path: &str) -> Result<bool> {
        Ok(self.chunk(path, 0, 0)?.is_some())
    }

    /// The path as the disk spells it. A letter with an accent, or a Korean syllable, has a composed form (NFC) and a
    /// decomposed one (NFD), and each name of a path may be in either. From a name that the disk has in neither form,
    /// the path stays as it was given.
    pub fn spelling_on_disk(&self, path: &str) -> Result<String> {
        if path.is_ascii() || self.exists(path).ok_unless_io()? == Some(true) {
            return Ok(path.into());
        }
        let mut names: Vec<String> = path.split('/').map(String::from).collect();
        for place in 0..names.len() {
            let given = &names[place];
            if given.is_ascii() {
                continue;
            }
            let on_disk = self.entries(&names[..place].join("/")).ok_unless_io()?.unwrap_or_default();
            if !on_disk.contains(given) {
                let Some(same) = on_disk.into_iter().find(|name| name.nfc().eq(given.nfc())) else { break };
                names[place] = same;
            }
        }
        Ok(names.join("/"))
    }

    pub fn bytes(&self, path: &str, limit: usize) -> Result<Option<Vec<u8>>> {
        match self.chunk(path, 0, limit as u32)? {
            Some((_, size)) if size > limit as u64 => Err(Error::new(
                "too-large",
                format!("{} is over the limit of {} MiB.", self.shown(path), limit >> 20),
            )),
            chunk => Ok(chunk.map(|(bytes, _)| bytes)),
        }
    }

    pub fn text(&self, path: &str, limit: usize) -> Result<Option<String>> {
        match self.bytes(path, limit)?.map(|bytes| text::decode(&bytes)) {
            Some((_, true)) => Err(Error::new("not-text", format!("{} is not text.", self.shown(path)))
                .hint("Save it as UTF-8.")),
            decoded => Ok(decoded.map(|(text, _)| text.replace('\r', "\n"))),
        }
    }

    /// One of our own JSON files.
    pub fn json<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        #[derive(serde::Deserialize)]
        struct Versioned {
            format: Option<u32>,
        }
        let Some(bytes) = self.bytes(path, STORED_LIMIT)? else { return Ok(None) };
        let (text, _) = text::decode(&bytes);
        let damaged = |cause| {
            Error::damaged(format!("{} is damaged: {cause}.", self.shown(path)))
                .hint("Restore the file from git. After a merge, `okstra discussion repair TASK` mends it.")
        };
        match serde_json::from_str::<Versioned>(&text).map_err(damaged)?.format {
            Some(newer) if newer > FORMAT => Err(newer_format(&self.shown(path), newer)),
            _ => serde_json::from_str(&text).map_err(damaged),
        }
    }

    /// Sorted, so that no result depends on the host's order.
    pub fn entries(&self, path: &str) -> Result<Vec<String>> {
        let mut names = self.files.entries(&self.full(path))?;
        names.sort();
        Ok(names)
    }

    pub fn append(&self, path: &str, text: &str) -> Result<()> {
        self.files.append(&self.full(path), text)
    }

    pub fn truncate(&self, path: &str, size: u64) -> Result<()> {
        self.files.truncate(&self.full(path), size)
    }

    pub fn create(&self, path: &str, bytes: &[u8]) -> Result<bool> {
        self.files.create(&self.full(path), bytes)
    }

    pub fn replace(&self, path: &str, text: &str) -> Result<()> {
        self.files.replace(&self.full(path), text, true)
    }

    pub fn replace_json(&self, path: &str, value: &impl Serialize) -> Result<()> {
        self.replace(path, &pretty(value))
    }

    /// Writes without syncing, so it is only for a file that can be derived again.
    pub fn cache(&self, path: &str, text: &str) -> Result<()> {
        self.files.replace(&self.full(path), text, false)
    }

    pub fn rename(&self, path: &str, to: &str) -> Result<()> {
        self.files.rename(&self.full(path), &self.full(to))
    }
}

pub fn newer_format(place: &str, format: u32) -> Error {
    let message = format!("{place} has format {format}, from a newer version of okstra.");
    Error::new("unknown-format", message).hint("Upgrade okstra. The file was not changed.")
}

pub fn compact(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types have only string keys")
}

pub fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("our types have only string keys") + "\n"
}
