//! `index.jsonl`: a row for each entry, with its words ready to search.
//!
//! A row counts only while its file is there unchanged, and a file without such a row is read afresh. That
//! one rule covers a crash, a damaged index and an entry that was edited, copied in or deleted.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::entry::{self, Entry};
use super::words;
use crate::base::disk;
use crate::base::error::{Error, Result};

/// Raise the version when `words` prepares a text differently, because the rows hold its output.
fn header() -> Value {
    json!({"format": "okstra-memory-index", "version": 1})
}

pub struct Index {
    pub file: PathBuf,
    pub entries: PathBuf,
}

/// The words make up most of the index, so they are borrowed from the line as bytes, to save copying and decoding
/// them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Row<'line> {
    pub entry: Entry,
    stamp: Stamp,
    /// False in an older row, which leaves out the digests of a revision's entry.
    #[serde(default)]
    has_digests: bool,
    pub subject_words: &'line [u8],
    pub other_words: &'line [u8],
}

/// A file's size, and the microsecond of its last change.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Stamp(u64, u64);

struct Survey<T> {
    /// What was taken from each row that counts.
    indexed: Vec<T>,
    /// A new line for each entry that has no such row.
    unindexed: Vec<String>,
    /// Whether the file holds a header, rows that count, and nothing else. If so, an update need only append.
    is_clean: bool,
}

impl Index {
    /// Applies `take` to each entry's row. No lock is needed, because a half-written row does not count.
    pub fn scan<T>(&self, take: impl Fn(Row) -> Option<T>) -> Result<Vec<T>> {
        let Survey { indexed, unindexed, .. } = self.survey(|row, _| take(row))?;
        let fresh = unindexed.iter().map(|line| serde_json::from_str(line).expect("words need no escapes"));
        Ok(indexed.into_iter().chain(fresh.map(&take)).flatten().collect())
    }

    /// Brings the file in line with the entries.
    pub fn update(&self) -> Result<()> {
        let _lock = disk::lock(&self.file.with_extension("lock"))?;
        let Survey { unindexed, is_clean, .. } = self.survey(|_, _| ())?;
        if is_clean {
            let append = |mut file: File| file.write_all(unindexed.concat().as_bytes());
            let appended = File::options().append(true).open(&self.file).and_then(append);
            return appended.map_err(Error::io("write", &self.file));
        }
        let Survey { indexed, unindexed, .. } = self.survey(|_, line| line.to_vec())?;
        let parts = [format!("{}\n", header()).into(), indexed.concat(), unindexed.concat().into()];
        disk::replace(&self.file, &parts.concat())
    }

    pub fn check_format(&self) -> Result<()> {
        self.open_past_header().map(drop)
    }

    /// Returns `None` when the index is missing or has lost its header.
    fn open_past_header(&self) -> Result<Option<BufReader<File>>> {
        let Some(file) = if_present(File::open(&self.file)).map_err(Error::io("read", &self.file))? else {
            return Ok(None);
        };
        let mut reader = BufReader::with_capacity(1 << 16, file);
        let mut line = Vec::new();
        reader.read_until(b'\n', &mut line).map_err(Error::io("read", &self.file))?;
        match serde_json::from_slice::<Value>(&line) {
            Ok(first) if first == header() => Ok(line.ends_with(b"\n").then_some(reader)),
            Ok(first) if first.is_object() && serde_json::from_slice::<Row>(&line).is_err() => {
                let file = self.file.display();
                Err(Error::new("unknown-format", format!("A newer okstra or another program wrote {file}."))
                    .hint("Upgrade okstra, or set OKSTRA_HOME to another folder."))
            }
            _ => Ok(None),
        }
    }

    fn survey<T>(&self, take: impl Fn(Row, &[u8]) -> T) -> Result<Survey<T>> {
        let reader = self.open_past_header()?;
        let mut survey = Survey { indexed: Vec::new(), unindexed: Vec::new(), is_clean: reader.is_some() };
        // Getting every file's stamp takes about as long as reading the whole index, so the two run side by side.
        let (rows, stamps) = std::thread::scope(|scope| {
            let stamps = scope.spawn(|| self.stamps());
            let rows = reader.map_or(Ok(Vec::new()), |reader| read_rows(reader, take));
            (rows, stamps.join().expect("listing a folder does not panic"))
        });
        let mut stamps = stamps.map_err(Error::io("read", &self.entries))?;
        for row in rows.map_err(Error::io("read", &self.file))? {
            match row {
                Some((id, stamp, taken)) if stamps.get(&id) == Some(&stamp) => {
                    stamps.remove(&id);
                    survey.indexed.push(taken);
                }
                _ => survey.is_clean = false,
            }
        }
        for (id, stamp) in stamps {
            let path = self.entries.join(format!("{id}.md"));
            let read = if_present(entry::read(&path, &id)).map_err(Error::io("read", &path))?;
            survey.unindexed.extend(read.map(|(entry, body)| line_for(&entry, &body, stamp)));
        }
        Ok(survey)
    }

    /// Returns each entry's stamp by its id. Hidden files are skipped, because they are unfinished writes or an
    /// editor's.
    fn stamps(&self) -> io::Result<HashMap<String, Stamp>> {
        let mut stamps = HashMap::new();
        for file in if_present(fs::read_dir(&self.entries))?.into_iter().flatten() {
            let file = file?;
            let name = file.file_name();
            let id =
                name.to_str().and_then(|name| name.strip_suffix(".md")).filter(|id| !id.starts_with('.'));
            if let Some(id) = id
                && let Some(metadata) = if_present(file.metadata())?.filter(fs::Metadata::is_file)
            {
                let changed = metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
                stamps.insert(id.into(), Stamp(metadata.len(), changed.as_micros() as u64));
            }
        }
        Ok(stamps)
    }
}

/// Returns, for each line, the entry's id, its stamp and what `take` made of it, or `None` if the line is damaged
/// or incomplete.
fn read_rows<T>(
    mut reader: impl BufRead,
    take: impl Fn(Row, &[u8]) -> T,
) -> io::Result<Vec<Option<(String, Stamp, T)>>> {
    let (mut rows, mut line) = (Vec::new(), Vec::new());
    while reader.read_until(b'\n', &mut line)? > 0 {
        let is_complete = |row: &Row| row.has_digests || row.entry.revision_id().is_none();
        let row =
            serde_json::from_slice::<Row>(&line).ok().filter(|row| line.ends_with(b"\n") && is_complete(row));
        rows.push(row.map(|row| (row.entry.id.clone(), row.stamp, take(row, &line))));
        line.clear();
    }
    Ok(rows)
}

fn line_for(entry: &Entry, body: &str, stamp: Stamp) -> String {
    // The words of a revision id say where a decision was made, not what it is about.
    let title = Some(&entry.title).filter(|title| entry.revision_id() != Some(title));
    let subject = entry.heading.iter().chain(title).map(String::as_str);
    let labels = entry.source_key.iter().chain(&entry.project).chain(&entry.tags).map(String::as_str);
    let row = json!({
        "entry": entry,
        "stamp": stamp,
        "hasDigests": true,
        "subjectWords": words::searchable(subject),
        "otherWords": words::searchable(labels.chain([body])),
    });
    format!("{row}\n")
}

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
