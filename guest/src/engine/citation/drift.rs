//! What has become of a quote that was grounded, in its own file or in the one that took its place.

use std::collections::BTreeMap;

use super::strength::{Reach, Strength};
use super::{Source, Unread};
use crate::base::error::Result;
use crate::base::wit::FileHistory;
use crate::model::{Check, Citation, Drift};
use crate::store::source_tree::{self, extension, file_name};

/// At most this many files are read in search of one quote.
const MOST_CANDIDATES: usize = 200;

pub struct Whereabouts {
    pub state: Drift,
    /// Only where the cited file is gone.
    pub path: Option<String>,
    pub line: Option<u32>,
}

/// Follows citations into the files that took the place of theirs.
pub struct Tracer<'a> {
    source: Source,
    history: &'a FileHistory,
    /// For each file that is gone, the added files that may have taken its place.
    successors: BTreeMap<String, Vec<String>>,
    /// The project's paths by file name. They are listed only if a file is gone that the history does not explain.
    by_name: Option<BTreeMap<String, Vec<String>>>,
}

impl Source {
    /// What has become of a grounded citation in this file, and the line where its quote is now.
    pub fn drift(&mut self, path: &str, citation: &Citation) -> (Drift, Option<u32>) {
        let line = citation.found_line.or(citation.line);
        let file = self.file(path, citation.quote.contains("[secret: "));
        match file.map(|(_, file)| file.find_again(line, &citation.quote)) {
            Ok((Check::Confirmed, _)) => (Drift::Intact, line),
            Ok((Check::Moved, now)) => (Drift::Moved, now),
            Ok(_) | Err(Unread::TooLarge | Unread::Failed) => (Drift::Changed, None),
            Err(Unread::Missing) => (Drift::Missing, None),
        }
    }
}

impl<'a> Tracer<'a> {
    pub fn new(source: Source, history: &'a FileHistory) -> Self {
        Self { source, history, successors: BTreeMap::new(), by_name: None }
    }

    pub fn finish(self) -> Result<()> {
        self.source.finish()
    }

    /// The whole project is never searched for the quote: a copy in a test or a document would hide a changed value.
    pub fn trace(&mut self, path: &str, citation: &Citation) -> Result<Whereabouts> {
        let (state, line) = self.source.drift(path, citation);
        if state != Drift::Missing {
            return Ok(Whereabouts { state, path: None, line });
        }
        let history = self.history;
        if let Some(rename) = history.renamed.iter().find(|rename| rename.old_path == path) {
            return Ok(self.look_in(&rename.new_path, citation));
        }
        // Git sees no rename where much of the file changed, or where the new file was not added yet.
        let added =
            self.successors.entry(path.into()).or_insert_with(|| nearest_first(path, &history.added)).clone();
        let is_a_namesake = |other: &String| file_name(other) == file_name(path);
        let in_namesakes =
            added.iter().filter(|new| is_a_namesake(new)).map(|new| self.look_in(new, citation));
        if let Some(found) = in_namesakes.min_by_key(|found| found.state) {
            return Ok(found);
        }
        let mut candidates = added;
        if !history.removed.iter().any(|removed| removed == path) {
            candidates.extend(self.namesakes(path)?);
        }
        let identifies_a_file = Strength::of(&citation.quote).reach == Reach::Anywhere;
        let mut found =
            candidates.iter().filter(|_| identifies_a_file).map(|new| self.look_in(new, citation));
        let missing = Whereabouts { state: Drift::Missing, path: None, line: None };
        Ok(found.find(|found| found.state == Drift::Moved).unwrap_or(missing))
    }

    fn look_in(&mut self, new_path: &str, citation: &Citation) -> Whereabouts {
        let (state, line) = self.source.drift(new_path, citation);
        Whereabouts {
            state: if state == Drift::Intact { Drift::Moved } else { state },
            path: (state != Drift::Missing).then(|| new_path.into()),
            line,
        }
    }

    fn namesakes(&mut self, gone: &str) -> Result<Vec<String>> {
        if self.by_name.is_none() {
            let by_name = self.by_name.insert(BTreeMap::new());
            for path in source_tree::files(&self.source.folder)? {
                by_name.entry(file_name(&path).into()).or_default().push(path);
            }
        }
        let paths = self.by_name.as_ref().and_then(|by_name| by_name.get(file_name(gone)));
        Ok(paths.map(|paths| nearest_first(gone, paths)).unwrap_or_default())
    }
}

/// The project's own files of the same type as `gone`. Those whose path ends most like its path come first.
fn nearest_first(gone: &str, paths: &[String]) -> Vec<String> {
    let mut alike: Vec<_> =
        paths.iter().filter(|path| extension(path) == extension(gone) && source_tree::is_own(path)).collect();
    let shared_names =
        |path: &str| path.rsplit('/').zip(gone.rsplit('/')).take_while(|(one, other)| one == other).count();
    alike.sort_by_cached_key(|path| (std::cmp::Reverse(shared_names(path)), *path));
    alike.into_iter().take(MOST_CANDIDATES).cloned().collect()
}
