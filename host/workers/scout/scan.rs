//! Reads every file once, on all cores, and notes where the query's terms stand.

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

use super::query::{Matches, Query};
use super::role::Role;
use super::{sources, syntax, words};
use crate::base::error::Result;

/// A line that holds a term.
pub struct Hit {
    /// Lines are numbered from 1.
    pub line: usize,
    pub matches: Matches,
    /// The terms in the name that the line defines.
    pub defines: Matches,
    /// Whether the line is an import, or a unit test inside a file of code. Such lines count for less.
    pub is_incidental: bool,
}

pub struct Scanned {
    pub path: String,
    pub role: Role,
    /// The number of identifiers in the file.
    pub length: usize,
    pub in_name: Matches,
    pub in_folders: Matches,
    pub hits: Vec<Hit>,
}

impl Scanned {
    pub fn matches(&self) -> Matches {
        let mut held = self.in_name;
        self.hits.iter().for_each(|hit| held |= hit.matches);
        held
    }
}

/// Every searchable file, also those without a hit, in the order of their paths.
pub fn project(root: &Path, query: &Query) -> Result<Vec<Scanned>> {
    let paths = sources::list(root)?;
    let next = AtomicUsize::new(0);
    let work = || {
        let mut scanner = Scanner { query, cache: HashMap::new() };
        std::iter::from_fn(|| paths.get(next.fetch_add(1, Ordering::Relaxed)))
            .filter_map(|path| scanner.file(path, &sources::read(root, path)?))
            .collect::<Vec<_>>()
    };
    let cores = thread::available_parallelism().map_or(1, usize::from).min(8);
    let mut files = thread::scope(|scope| {
        // A thread that cannot start only leaves more for this one.
        let helpers: Vec<_> =
            (1..cores).flat_map(|_| thread::Builder::new().spawn_scoped(scope, work)).collect();
        let mut files = work();
        for helper in helpers {
            files.extend(helper.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
        files
    });
    files.sort_unstable_by(|one, other| one.path.cmp(&other.path));
    Ok(files)
}

/// Bounds the memory that a project full of hashes or numbers can take.
const CACHE_LIMIT: usize = 400_000;

struct Scanner<'a> {
    query: &'a Query,
    /// Code repeats its identifiers, so each is split and stemmed once.
    cache: HashMap<Box<str>, Matches>,
}

impl Scanner<'_> {
    fn file(&mut self, path: &str, text: &str) -> Option<Scanned> {
        let role = Role::of(path);
        if role != Role::Documentation && sources::is_minified(text) {
            return None;
        }
        let is_code = matches!(role, Role::Code | Role::Test | Role::Example);
        let tests_from = if role == Role::Code { syntax::first_line_of_tests(text) } else { None };
        let (mut hits, mut length) = (Vec::new(), 0);
        for (index, line) in text.lines().enumerate() {
            let matches = self.text(words::identifiers(line).inspect(|_| length += 1));
            if matches.all != 0 {
                let in_tests = tests_from.is_some_and(|first| index >= first);
                let name = if is_code && !in_tests { syntax::defined_name(line) } else { None };
                let is_incidental = in_tests || (is_code && syntax::is_import(line));
                hits.push(Hit {
                    line: index + 1,
                    matches,
                    defines: self.text(name.into_iter()),
                    is_incidental,
                });
            }
        }
        let (folders, name) = folders_and_name(path);
        let (in_folders, in_name) =
            (self.text(words::identifiers(folders)), self.text(words::identifiers(name)));
        Some(Scanned { path: path.into(), role, length, in_name, in_folders, hits })
    }

    fn text<'t>(&mut self, identifiers: impl Iterator<Item = &'t str>) -> Matches {
        let mut found = Matches::default();
        for identifier in identifiers.filter(|identifier| identifier.len() > 1) {
            found |= self.cache.get(identifier).copied().unwrap_or_else(|| {
                if self.cache.len() == CACHE_LIMIT {
                    self.cache.clear();
                }
                *self.cache.entry(identifier.into()).or_insert(self.query.matches(identifier))
            });
        }
        found
    }
}

/// Splits a path into its folders and its name without the extension. A file such as `mod.rs` takes its folder's
/// name, since its own says nothing.
fn folders_and_name(path: &str) -> (&str, &str) {
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    let name = file.rsplit_once('.').map(|(name, _)| name).filter(|name| !name.is_empty()).unwrap_or(file);
    if words::listed("mod index __init__", name) && !folders.is_empty() {
        return folders.rsplit_once('/').unwrap_or(("", folders));
    }
    (folders, name)
}
