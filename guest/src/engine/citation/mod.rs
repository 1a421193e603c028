//! Checks a quote against the project's source. Nothing is fetched.

mod file;
pub mod notation;
mod squeezed;
mod strength;

use std::collections::BTreeMap;
use std::rc::Rc;

use self::file::SourceFile;
use crate::base::error::{Error, Result};
use crate::base::{secrets, text};
use crate::model::{Check, Citation, Drift};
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

pub struct Source {
    folder: Folder,
    /// Where the project lies on the workers' machine. The store is committed, so it keeps no such path.
    pub root: String,
    /// Each file as it is and, for quotes that were stored masked, with its secrets masked.
    files: BTreeMap<(String, bool), Result<Rc<SourceFile>, Check>>,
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

    fn file(&mut self, path: &str, masked: bool) -> Result<Rc<SourceFile>, Check> {
        if self.cached_bytes > CACHE_LIMIT {
            (self.files, self.cached_bytes) = Default::default();
        }
        let file = self.files.entry((path.into(), masked)).or_insert_with(|| {
            self.searched_bytes += OPEN_COST;
            // Our own records repeat what workers said, so they can ground nothing.
            let is_source = !path.split('/').any(|part| matches!(&*text::fold(part), ".okstra" | ".git"));
            match is_source.then(|| self.folder.bytes(path, FILE_LIMIT)) {
                Some(Ok(Some(bytes))) => {
                    self.cached_bytes += bytes.len();
                    self.searched_bytes += READ_COST * bytes.len() as u64;
                    let (source, _) = text::decode(&bytes);
                    Ok(Rc::new(SourceFile::of(if masked {
                        secrets::mask(&source).into_owned()
                    } else {
                        source
                    })))
                }
                Some(Err(error)) if error.code == "too-large" => Err(Check::Unchecked),
                Some(Err(error)) if error.code == "io" => {
                    self.failure = Some(error);
                    Err(Check::Unchecked)
                }
                _ => Err(Check::NotFound),
            }
        });
        file.clone()
    }

    /// Sets the citation's `check`. A path or a quote that is written as a tool shows it is made plain.
    pub fn check(&mut self, citation: &mut Citation) {
        (citation.check, citation.found_line) = (Check::Unchecked, None);
        let Some(written) = citation.path.clone().filter(|_| self.has_time_left()) else { return };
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

    /// Changes the citation only where its quote is found.
    fn check_in(&mut self, path: &str, citation: &mut Citation) -> Check {
        if !self.has_time_left() {
            return Check::Unchecked;
        }
        let file = match self.file(path, false) {
            Ok(file) => file,
            Err(check) => return check,
        };
        let Some(grounded) = file.ground(path, citation.line, &citation.quote, &mut self.searched_bytes)
        else {
            return Check::NotFound;
        };
        let (check, found_line) = grounded.found;
        citation.path = Some(path.into());
        citation.line = grounded.line;
        citation.quote = grounded.quote;
        citation.found_line = found_line;
        check
    }

    /// What has become of a citation that was grounded, and the line where its quote is now.
    pub fn drift(&mut self, path: &str, citation: &Citation) -> (Drift, Option<u32>) {
        let line = citation.found_line.or(citation.line);
        match self
            .file(path, citation.quote.contains("[secret: "))
            .map(|file| file.squeezed.find(line, &citation.quote))
        {
            Ok((Check::Confirmed, _)) => (Drift::Intact, line),
            Ok((Check::Moved, now)) => (Drift::Moved, now),
            Ok(_) | Err(Check::Unchecked) => (Drift::Changed, None),
            Err(_) => (Drift::Missing, None),
        }
    }
}
