//! The entries of revisions: which file holds a revision's summary, and which entry supersedes which.
//!
//! Both go by content digests and not by names, so clones of a project share an entry, and projects that only share a
//! name have nothing to do with each other.

use std::collections::HashMap;
use std::fs;

use sha2::{Digest, Sha256};

use super::entry::{self, Entry, NewEntry, Successor};
use super::words::fold;
use super::{Added, Book, id_of_key};
use crate::base::disk;
use crate::base::error::{Error, Result};
use crate::model::revision_mark::RevisionMark;

impl Book {
    /// Stores a summary unless an entry is of the same text already. The caller holds the lock of `key`.
    pub(super) fn add_revision(&self, entry: NewEntry, key: &str, mut mark: RevisionMark) -> Result<Added> {
        let mut free_key = None;
        for key in keys_for(key, &mark, &entry.body) {
            let id = id_of_key(&key);
            let path = self.path_of(&id);
            if !path.try_exists().map_err(Error::io("read", &path))? {
                free_key.get_or_insert(key);
                continue;
            }
            let (stored, body) = self.read(&id)?;
            let is_same = match &stored.content_digest {
                Some(digest) => *digest == mark.content_digest && (!mark.by_user || body == entry.body),
                None => body == entry.body,
            };
            if is_same {
                // A clone does not know which texts this one replaced in another checkout.
                mark.supersedes.extend(stored.supersedes.into_iter().flatten());
                mark.supersedes.sort();
                mark.supersedes.dedup();
                let bytes = fs::read(&path).map_err(Error::io("read", &path))?;
                match str::from_utf8(&bytes).ok().and_then(|markdown| entry::with_mark(markdown, &mark)) {
                    Some(marked) if marked.as_bytes() != bytes => disk::replace(&path, marked.as_bytes())?,
                    _ => disk::keep(&path)?,
                }
                return Ok(Added { id, created: false });
            }
        }
        let key = free_key.ok_or_else(|| {
            Error::new(
                "conflict",
                format!("Edited entries take every place that the summary of {key} could have."),
            )
            .hint("Delete the one that you no longer need. `okstra memory search` with that key lists them.")
        })?;
        let id = id_of_key(&key);
        mark.supersedes.sort();
        let markdown = NewEntry { source_key: Some(key), ..entry }.into_markdown(&id, jiff::Timestamp::now());
        disk::replace(&self.path_of(&id), entry::with_mark(&markdown, &mark).unwrap_or(markdown).as_bytes())?;
        Ok(Added { id, created: true })
    }
}

/// The first text under a revision id has the plain key. Another adds its digest, and a user's second summary of one
/// text adds that summary's.
fn keys_for(key: &str, mark: &RevisionMark, summary: &str) -> [String; 3] {
    let text: String = mark.content_digest.trim_start_matches("sha256:").chars().take(12).collect();
    [key.into(), format!("{key}@{text}"), format!("{key}@{text}-{:.12x}", Sha256::digest(summary))]
}

/// Sets `superseded_by` in each entry that a later one of `entries` supersedes.
pub fn note_successors(mut entries: Vec<&mut Entry>) {
    let later = LaterEntries::among(entries.iter().map(|entry| &**entry));
    let successors: Vec<_> = entries.iter().map(|entry| later.successor_of(entry)).collect();
    for (entry, successor) in entries.iter_mut().zip(successors) {
        entry.superseded_by = successor.map(Box::new);
    }
}

#[derive(Default)]
struct LaterEntries<'a> {
    /// The latest entry that supersedes each content digest.
    by_digest: HashMap<&'a str, &'a Entry>,
    /// Each task's latest entry without a mark. Only its name can tell what such an entry supersedes.
    unmarked_by_task: HashMap<String, &'a Entry>,
}

/// A discussion's highest revision need not be the one that was registered last.
fn lateness(entry: &Entry) -> (Option<u32>, &str, &str) {
    (entry.revision().map(|(_, number)| number), &entry.created_at, &entry.id)
}

impl<'a> LaterEntries<'a> {
    fn among(entries: impl Iterator<Item = &'a Entry>) -> Self {
        let mut found = Self::default();
        for entry in entries {
            let Some((task, _)) = entry.revision() else { continue };
            let take_if_later = |known: &mut &'a Entry| {
                if lateness(entry) > lateness(known) {
                    *known = entry;
                }
            };
            match &entry.supersedes {
                Some(digests) => {
                    digests
                        .iter()
                        .for_each(|digest| take_if_later(found.by_digest.entry(digest).or_insert(entry)));
                }
                None => take_if_later(found.unmarked_by_task.entry(fold(task)).or_insert(entry)),
            }
        }
        found
    }

    fn successor_of(&self, entry: &Entry) -> Option<Successor> {
        let (task, number) = entry.revision()?;
        // Two branches that are checked out in turn replace each other's text, and both are still in use.
        let is_mutual = |later: &Entry| {
            entry.supersedes.iter().flatten().any(|digest| Some(digest) == later.content_digest.as_ref())
        };
        let by_digest = entry.content_digest.as_deref().and_then(|digest| self.by_digest.get(digest));
        let has_plain_key = entry.source_key.as_deref()?.ends_with(entry.revision_id()?);
        let by_name = self.unmarked_by_task.get(&fold(task));
        let later = [
            by_digest.filter(|later| !is_mutual(later)),
            by_name.filter(|later| has_plain_key && later.revision().is_some_and(|(_, own)| own > number)),
        ];
        let later = later.into_iter().flatten().max_by_key(|later| lateness(later))?;
        Some(Successor { id: later.id.clone(), revision_id: later.revision_id()?.into() })
    }
}
