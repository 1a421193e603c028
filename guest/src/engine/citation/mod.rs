//! Checks a quote against the project's source. Nothing is fetched.

mod drift;
mod file;
pub mod notation;
mod notebook;
mod punctuation;
mod squeezed;
mod strength;
mod view;

use std::collections::BTreeMap;
use std::rc::Rc;

pub use self::drift::Tracer;
use self::file::SourceFile;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::model::{Check, Citation, WhyUnchecked};
use crate::store::io::Folder;

/// A larger file is not read, and its citations stay unchecked.
const FILE_LIMIT: usize = 16 << 20;
const CACHE_LIMIT: usize = 64 << 20;
/// How much source one reply can make us go through, in a few seconds. Its further citations stay unchecked.
const SEARCH_LIMIT: u64 = 2 << 30;
/// Reading a file costs about as much as searching it this often.
const READ_COST: u64 = 10;
/// Asking the host for a file costs about as much as searching this many bytes.
const OPEN_COST: u64 = 16 << 10;

impl Citation {
    /// A citation grounds a statement when its quote was found in the source, on whichever line.
    pub fn grounds(&self) -> bool {
        matches!(self.check, Check::Confirmed | Check::Moved)
    }
}

pub fn is_grounded(evidence: &[Citation]) -> bool {
    evidence.iter().any(Citation::grounds)
}

/// Why a cited file was not read.
#[derive(Clone, Copy)]
enum Unread {
    Missing,
    TooLarge,
    /// The disk failed, which [`Source::finish`] reports.
    Failed,
}

/// A file with its path as the disk spells it.
type Opened = Result<(String, Rc<SourceFile>), Unread>;

pub struct Source {
    folder: Folder,
    /// Where the project lies on the workers' machine. The store is committed, so it keeps no such path.
    pub root: String,
    /// Each file as it is and, for quotes that were stored masked, with its secrets masked.
    files: BTreeMap<(String, bool), Opened>,
    cached_bytes: usize,
    searched_bytes: u64,
    failure: Option<Error>,
}

impl Source {
    pub fn new(folder: Folder) -> Self {
        Self {
            folder,
            root: String::new(),
            searched_bytes: 0,
            files: BTreeMap::new(),
            cached_bytes: 0,
            failure: None,
        }
    }

    /// Fails if a file could not be read. A failing disk says nothing about a citation, so the checks then do not count.
    pub fn finish(self) -> Result<()> {
        self.failure.map_or(Ok(()), Err)
    }

    fn file(&mut self, path: &str, masked: bool) -> Opened {
        if self.cached_bytes > CACHE_LIMIT {
            (self.files, self.cached_bytes) = Default::default();
        }
        let key = (path.to_string(), masked);
        if let Some(known) = self.files.get(&key) {
            return known.clone();
        }
        let opened = self.open(path, masked);
        self.files.insert(key, opened.clone());
        opened
    }

    fn open(&mut self, path: &str, masked: bool) -> Opened {
        self.searched_bytes += OPEN_COST;
        // Our own records repeat what workers said, so they can ground nothing.
        if path.split('/').any(|part| matches!(&*text::fold(part), ".okstra" | ".git")) {
            return Err(Unread::Missing);
        }
        let read =
            |on_disk: String| Ok(self.folder.bytes(&on_disk, FILE_LIMIT)?.map(|bytes| (on_disk, bytes)));
        match self.folder.spelling_on_disk(path).and_then(read) {
            Ok(Some((on_disk, bytes))) => {
                self.cached_bytes += bytes.len();
                self.searched_bytes += READ_COST * bytes.len() as u64;
                Ok((on_disk, Rc::new(SourceFile::of(path, &bytes, masked))))
            }
            Err(error) if error.code == "too-large" => Err(Unread::TooLarge),
            Err(error) if error.code == "io" => {
                self.failure = Some(error);
                Err(Unread::Failed)
            }
            _ => Err(Unread::Missing),
        }
    }

    /// Sets the citation's `check`. A path or a quote that is written as a tool shows it is made plain.
    pub fn check(&mut self, citation: &mut Citation) {
        (citation.check, citation.found_line, citation.cause) = (Check::Unchecked, None, None);
        let Some(written) = citation.path.clone() else { return };
        if !self.has_time_left() {
            citation.cause = Some(WhyUnchecked::SearchLimit);
            return;
        }
        let place = notation::place(&written);
        // A file may really be called `notes:12`.
        let is_plain =
            place.path == written || (!written.starts_with('/') && self.file(&written, false).is_ok());
        let path = if is_plain { written.clone() } else { text::without_folder(place.path, &self.root) };
        if !is_plain {
            citation.path = Some(path.clone());
            citation.line = citation.line.or(place.line);
            if citation.quote.is_empty() {
                citation.quote = place.rest.into();
            }
        }
        citation.check = if path.starts_with('/') {
            self.check_absolute(&path, citation)
        } else {
            self.check_in(&path, citation)
        };
    }

    fn has_time_left(&self) -> bool {
        self.searched_bytes < SEARCH_LIMIT
    }

    /// An absolute path may reach the project through a symlink, which we cannot follow. So it is taken for the
    /// project's file that it ends with, but only where that file holds the quote.
    fn check_absolute(&mut self, absolute: &str, citation: &mut Citation) -> Check {
        let mut checks = notation::endings(absolute).map(|path| self.check_in(path, citation));
        checks.find(|check| *check != Check::NotFound).unwrap_or(Check::NotFound)
    }

    /// Changes the citation only where its quote is found, or cannot be looked for.
    fn check_in(&mut self, path: &str, citation: &mut Citation) -> Check {
        if !self.has_time_left() {
            return unchecked(citation, WhyUnchecked::SearchLimit);
        }
        let (on_disk, file) = match self.file(path, false) {
            Ok(opened) => opened,
            Err(Unread::Missing) => return Check::NotFound,
            Err(Unread::TooLarge) => return unchecked(citation, WhyUnchecked::TooLarge),
            Err(Unread::Failed) => return Check::Unchecked,
        };
        let Some(grounded) = file.ground(path, citation.line, &citation.quote, &mut self.searched_bytes)
        else {
            if file.may_hide(&citation.quote) {
                return unchecked(citation, WhyUnchecked::NotUnicode);
            }
            return Check::NotFound;
        };
        let (check, found_line) = grounded.found;
        citation.path = Some(on_disk);
        citation.line = grounded.line;
        citation.quote = grounded.quote;
        citation.found_line = found_line;
        check
    }
}

fn unchecked(citation: &mut Citation, cause: WhyUnchecked) -> Check {
    citation.cause = Some(cause);
    Check::Unchecked
}
