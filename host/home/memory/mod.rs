//! The Memory Book: one person's notes and decisions, across projects.
//!
//! The Markdown files (`entry`) are the truth. The index (`index`) only saves a search (`search`, `words`)
//! from opening them all, and is checked against them at every use.

mod entry;
mod index;
mod search;
#[cfg(test)]
mod tests;
mod words;

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use crate::base::disk;
use crate::base::error::{Error, Result};
use crate::base::random::random_hex;
pub use entry::{Entry, NewEntry};
use index::Index;
use words::fold;

pub struct Book {
    folder: PathBuf,
}

#[derive(Debug)]
pub struct Added {
    pub id: String,
    /// False when the source key already had an entry.
    pub created: bool,
}

#[derive(Debug, Default)]
pub struct Filter {
    pub project: Option<String>,
    pub kind: Option<String>,
    pub tag: Option<String>,
}

impl Book {
    /// Touches nothing: only `add` creates the book.
    pub fn at(home: &Path) -> Self {
        Self { folder: home.join("memory-book") }
    }

    /// Stores an entry, unless its source key already has one (DS-44, DS-47). The caller has checked `entry` for
    /// secrets.
    pub fn add(&self, mut entry: NewEntry) -> Result<Added> {
        entry.check()?;
        self.index().check_format()?;
        entry.source_key = entry.source_key.map(|key| key.nfc().collect());
        // The id is derived from the key, so that a key never gets a second entry, even if the index is lost.
        let (id, _key_lock) = match &entry.source_key {
            Some(key) => {
                let digest = format!("{:x}", Sha256::digest(key));
                let lock = disk::lock(&self.folder.join(format!("source-locks/{digest}.lock")))?;
                (digest[..16].to_owned(), Some(lock))
            }
            None => (random_hex()?, None),
        };
        let path = self.path_of(&id);
        let created = !path.try_exists().map_err(Error::io("read", &path))?;
        if created {
            disk::replace(&path, entry.into_markdown(&id, jiff::Timestamp::now()).as_bytes())?;
        } else {
            disk::keep(&path)?;
        }
        // An index error is ignored, because the entry is stored and will be found without its row. Reporting it
        // would make the user add the entry again.
        let _ = self.index().update();
        Ok(Added { id, created })
    }

    /// Returns the matching entries, best first.
    pub fn search(&self, query: &str, filter: &Filter) -> Result<Vec<Entry>> {
        search::ranked(&self.index(), filter, query)
    }

    /// Returns the entries, newest first.
    pub fn list(&self, filter: &Filter) -> Result<Vec<Entry>> {
        let mut entries = self.index().scan(|row| filter.admits(&row.entry).then_some(row.entry))?;
        entries.sort_unstable_by(Entry::newest_first);
        Ok(entries)
    }

    /// Finds an entry and its body by its id, the start of its id, its source key or its revision id.
    pub fn show(&self, name: &str) -> Result<(Entry, String)> {
        let name = fold(name.trim());
        let mut entries = self.list(&Filter::default())?;
        if entries.iter().any(|entry| entry.is_named(&name)) {
            entries.retain(|entry| entry.is_named(&name));
        } else {
            entries.retain(|entry| !name.is_empty() && entry.id.starts_with(&name));
        }
        match entries.as_slice() {
            [entry] => {
                let path = self.path_of(&entry.id);
                entry::read(&path, &entry.id).map_err(Error::io("read", &path))
            }
            [] => {
                Err(Error::new("not-found", "The Memory Book has no such entry.").hint("okstra memory list"))
            }
            several => {
                let error = Error::new("ambiguous", format!("{} entries match.", several.len()));
                let commands = several.iter().take(5).map(|entry| format!("okstra memory show {}", entry.id));
                Err(commands.fold(error, Error::hint))
            }
        }
    }

    /// Finds up to three earlier decisions of this project that resemble a new subject, best first. Sharing only
    /// common words is not enough.
    pub fn resembling(&self, project_id: &str, subject: &str) -> Result<Vec<Entry>> {
        let filter = Filter { project: Some(project_id.into()), kind: Some("decision".into()), tag: None };
        search::resembling(&self.index(), &filter, subject)
    }

    pub fn path_of(&self, id: &str) -> PathBuf {
        self.folder.join(format!("entries/{id}.md"))
    }

    fn index(&self) -> Index {
        Index { file: self.folder.join("index.jsonl"), entries: self.folder.join("entries") }
    }
}

impl Filter {
    fn admits(&self, entry: &Entry) -> bool {
        let same = |wanted: &str, own: &str| wanted == own || fold(wanted) == fold(own);
        self.project.as_ref().is_none_or(|project| entry.project.iter().any(|own| same(project, own)))
            && self.kind.as_ref().is_none_or(|kind| same(kind, &entry.kind))
            && self.tag.as_ref().is_none_or(|tag| entry.tags.iter().any(|own| same(tag, own)))
    }
}
