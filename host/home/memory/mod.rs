//! The Memory Book: one person's notes and decisions, across projects.
//!
//! The Markdown files (`entry`) are the truth. The index (`index`) only saves a search (`search`, `words`)
//! from opening them all, and is checked against them at every use. `revisions` knows the entries that discussions
//! register, and `excerpt` shows what a search matched.

mod entry;
mod excerpt;
mod index;
mod revisions;
mod search;
#[cfg(test)]
mod tests;
mod words;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use crate::base::disk;
use crate::base::error::{Error, Result};
use crate::base::random::random_hex;
use crate::model::revision_mark::RevisionMark;
pub use entry::{Entry, NewEntry};
pub use excerpt::Excerpt;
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

#[derive(Debug)]
pub struct Shown {
    pub entry: Entry,
    pub body: String,
    /// The entries of other texts that have the revision id which was asked for.
    pub namesakes: Vec<Entry>,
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

    /// Stores an entry, unless its source key already has one (DS-44, DS-47). A revision's summary is stored unless its
    /// text has one. The caller has checked `entry` for secrets.
    pub fn add(&self, mut entry: NewEntry) -> Result<Added> {
        entry.check()?;
        self.index().check_format()?;
        entry.source_key = entry.source_key.map(|key| key.nfc().collect());
        let added = match entry.source_key.clone() {
            Some(key) => {
                let _lock =
                    disk::lock(&self.folder.join(format!("source-locks/{:x}.lock", Sha256::digest(&key))))?;
                match RevisionMark::split_off(&entry.body).filter(|_| key.starts_with(entry::DISCUSSION_KEY))
                {
                    Some((summary, mark)) => {
                        self.add_revision(NewEntry { body: summary.into(), ..entry }, &key, mark)?
                    }
                    None => self.add_as(id_of_key(&key), entry)?,
                }
            }
            None => self.add_as(random_hex()?, entry)?,
        };
        // An index error is ignored, because the entry is stored and will be found without its row. Reporting it
        // would make the user add the entry again.
        let _ = self.index().update();
        Ok(added)
    }

    fn add_as(&self, id: String, entry: NewEntry) -> Result<Added> {
        let path = self.path_of(&id);
        let created = !path.try_exists().map_err(Error::io("read", &path))?;
        if created {
            disk::replace(&path, entry.into_markdown(&id, jiff::Timestamp::now()).as_bytes())?;
        } else {
            disk::keep(&path)?;
        }
        Ok(Added { id, created })
    }

    /// Returns the matching entries, best first.
    pub fn search(&self, query: &str, filter: &Filter) -> Result<Vec<Entry>> {
        search::ranked(&self.index(), filter, query)
    }

    /// What `query` matched in an entry that it found.
    pub fn excerpt(&self, entry: &Entry, query: &str) -> Result<Excerpt> {
        Ok(excerpt::of(entry, &self.read(&entry.id)?.1, &search::terms_of(query)))
    }

    /// Returns the entries, newest first.
    pub fn list(&self, filter: &Filter) -> Result<Vec<Entry>> {
        let mut entries = self.index().scan(|row| Some(row.entry))?;
        revisions::note_successors(entries.iter_mut().collect());
        entries.retain(|entry| filter.admits(entry));
        entries.sort_unstable_by(Entry::newest_first);
        Ok(entries)
    }

    /// Finds an entry and its body by its id, the start of its id, its source key or its revision id. Where several
    /// texts have that revision id, it takes the one among the `published` digests, or else the newest that stands.
    pub fn show(&self, name: &str, published: impl FnOnce() -> BTreeSet<String>) -> Result<Shown> {
        let name = fold(name.trim());
        let mut entries = self.list(&Filter::default())?;
        if entries.iter().any(|entry| entry.is_named(&name)) {
            entries.retain(|entry| entry.is_named(&name));
        } else {
            entries.retain(|entry| !name.is_empty() && entry.id.starts_with(&name));
        }
        if entries.is_empty() {
            return Err(
                Error::new("not-found", "The Memory Book has no such entry.").hint("okstra memory list")
            );
        }
        if entries.len() > 1 {
            if !entries.iter().all(|entry| entry.revision_id().is_some_and(|id| fold(id) == name)) {
                let error = Error::new("ambiguous", format!("{} entries match.", entries.len()));
                let commands = entries.iter().take(5).map(|entry| format!("okstra memory show {}", entry.id));
                return Err(commands.fold(error, Error::hint));
            }
            let published = published();
            let is_ours =
                |entry: &Entry| entry.content_digest.as_ref().is_some_and(|it| published.contains(it));
            entries.sort_by_key(|entry| (!is_ours(entry), entry.superseded_by.is_some()));
        }
        let entry = entries.remove(0);
        Ok(Shown { body: self.read(&entry.id)?.1, entry, namesakes: entries })
    }

    /// An entry and its body, by its whole id.
    pub fn read(&self, id: &str) -> Result<(Entry, String)> {
        let path = self.path_of(id);
        entry::read(&path, id).map_err(Error::io("read", &path))
    }

    /// Finds up to three earlier decisions of this project that resemble a new subject, best first. Sharing only
    /// common words is not enough. The summary of a revision counts only if its digest is among the `published`.
    pub fn resembling(
        &self,
        project_id: &str,
        published: &BTreeSet<String>,
        subject: &str,
    ) -> Result<Vec<Entry>> {
        let filter = Filter { project: Some(project_id.into()), kind: Some("decision".into()), tag: None };
        search::resembling(&self.index(), &filter, published, subject)
    }

    pub fn path_of(&self, id: &str) -> PathBuf {
        self.folder.join(format!("entries/{id}.md"))
    }

    fn index(&self) -> Index {
        Index { file: self.folder.join("index.jsonl"), entries: self.folder.join("entries") }
    }
}

/// The id is derived from the key, so that a key never gets a second entry, even if the index is lost.
fn id_of_key(key: &str) -> String {
    format!("{:.16x}", Sha256::digest(key))
}

impl Filter {
    fn admits(&self, entry: &Entry) -> bool {
        let same = |wanted: &str, own: &str| wanted == own || fold(wanted) == fold(own);
        self.project.as_ref().is_none_or(|project| entry.project.iter().any(|own| same(project, own)))
            && self.kind.as_ref().is_none_or(|kind| same(kind, &entry.kind))
            && self.tag.as_ref().is_none_or(|tag| entry.tags.iter().any(|own| same(tag, own)))
    }
}
