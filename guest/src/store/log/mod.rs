//! An append-only log of JSON lines: the only truth of a task.
//!
//! Reading folds it in one pass. A tail that a crash cut off is ignored, and moved aside by the next append.
//! Any other damage stops the read, because skipping a record would change what the user confirmed.

mod reader;

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use self::reader::Reader;
use super::io::{self, Folder, STORED_LIMIT};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::model::{Header, Kinds, NEWEST_RECORD_FORMAT, Origin, Prefix, RecordId, StoredRecord, TaskKey};

const CHUNK: u32 = 1 << 18;

#[derive(Clone, Debug)]
pub struct Record<E> {
    pub id: RecordId,
    /// Its place in the log, from 1. Two branches that both appended give two records the same one.
    pub seq: u32,
    pub origin: Origin,
    pub event: E,
}

/// One line, understood by itself.
pub struct Line<E> {
    pub record: Record<E>,
    pub task: String,
    pub batch: Option<(u32, u32)>,
}

impl<E: Kinds> Line<E> {
    pub fn parse(line: &str, place: impl Fn() -> String) -> Result<Self> {
        let header: Header =
            serde_json::from_str(line).map_err(|cause| unreadable(line, &place(), &cause))?;
        match header.format {
            0 => return Err(damage(&place(), "there is no format 0")),
            1..=NEWEST_RECORD_FORMAT => {}
            newer => return Err(io::newer_format(&place(), newer)),
        }
        let event = E::parse(&header.kind, line).ok_or_else(|| {
            let message =
                format!("{} has the kind {:?}, from a newer version of okstra.", place(), header.kind);
            Error::new("unknown-format", message).hint("Upgrade okstra. The file was not changed.")
        })?;
        let event = event.map_err(|cause| damage(&place(), &cause.to_string()))?;
        if header.format > event.format() {
            return Err(io::newer_format(&place(), header.format));
        }
        let Header { id, seq, author, author_name, at, run, task, batch, .. } = header;
        Ok(Self {
            record: Record { id, seq, origin: Origin { author, author_name, at, run }, event },
            task,
            batch,
        })
    }
}

impl<E: Kinds> Record<E> {
    fn header(&self, task: &TaskKey, batch: Option<(u32, u32)>) -> Header {
        let Origin { author, author_name, at, run } = self.origin.clone();
        let (id, seq, kind, task) = (self.id, self.seq, self.event.kind().into(), task.to_string());
        Header { format: self.event.format(), id, kind, task, author, author_name, at, run, seq, batch }
    }

    pub fn into_stored(self, task: &TaskKey) -> StoredRecord<E> {
        StoredRecord { header: self.header(task, None), event: self.event }
    }

    pub fn to_line(&self, task: &TaskKey, batch: Option<(u32, u32)>) -> String {
        let stored = StoredRecord { header: self.header(task, batch), event: &self.event };
        // JSON allows these characters in a string, but some editors and libraries take them for line ends.
        ['\u{85}', '\u{2028}', '\u{2029}'].into_iter().fold(io::compact(&stored), |line, separator| {
            line.replace(separator, &format!("\\u{:04x}", separator as u32))
        })
    }
}

pub fn is_conflict_marker(line: &str) -> bool {
    ["<<<<<<<", "=======", ">>>>>>>", "|||||||"].iter().any(|marker| line.starts_with(marker))
}

fn damage(place: &str, cause: &str) -> Error {
    Error::damaged(format!("{place} is damaged: {cause}."))
        .hint("Nothing was changed. Restore the file from git, or undo the edit to that line.")
}

fn unreadable(line: &str, place: &str, cause: &serde_json::Error) -> Error {
    let Ok(object) = serde_json::from_str::<BTreeMap<String, serde_json::Value>>(line) else {
        return if line.contains("}\r") {
            damage(place, "it was saved with CR line ends, and a log has LF or CRLF")
        } else {
            damage(place, &format!("it is not a JSON record ({cause})"))
        };
    };
    match object.get("format").map(serde_json::Value::as_u64) {
        Some(Some(format)) if format > u64::from(NEWEST_RECORD_FORMAT) => {
            io::newer_format(place, format.try_into().unwrap_or(u32::MAX))
        }
        Some(_) => damage(place, &cause.to_string()),
        None => {
            Error::new("unknown-format", format!("{place} has no format version: another program wrote it."))
                .hint("The file was not changed. Move it away, or use the program that wrote it.")
        }
    }
}

/// Whether a line could be what is left of a record whose write was cut off.
pub fn is_torn(line: &[u8]) -> bool {
    let stops_early =
        || serde_json::from_slice::<serde::de::IgnoredAny>(line).is_err_and(|cause| cause.is_eof());
    line.contains(&0) || (line.starts_with(b"{") && stops_early())
}

/// What a log has accepted so far, and where the next record goes.
pub struct Log {
    pub task: TaskKey,
    task_text: String,
    shown_as: String,
    hasher: Sha256,
    /// The line of each record, by id prefix, for the message about a fork.
    lines: BTreeMap<Prefix, Vec<u32>>,
    count: u32,
    /// The offset after the last whole batch, and the size of the file.
    kept: u64,
    size: u64,
    ends_in_newline: bool,
}

/// Takes each record of a whole batch, with the log as it was before that record.
pub type Visit<'a, E> = &'a mut dyn FnMut(Record<E>, &Log);

impl Log {
    pub fn empty(task: &TaskKey, shown_as: String) -> Self {
        Self {
            task: task.clone(),
            task_text: task.to_string(),
            shown_as,
            hasher: Sha256::new(),
            lines: BTreeMap::new(),
            count: 0,
            kept: 0,
            size: 0,
            ends_in_newline: true,
        }
    }

    pub fn read<E: Kinds>(folder: &Folder, task: &TaskKey, visit: Visit<E>) -> Result<Self> {
        let mut reader = Reader::new(Self::empty(task, folder.shown(E::FILE)), visit);
        let mut buffer = Vec::new();
        while let Some((chunk, size)) = folder.chunk(E::FILE, reader.log.size + buffer.len() as u64, CHUNK)? {
            if size > STORED_LIMIT as u64 {
                return Err(over_limit(&reader.log.shown_as));
            }
            let whole_lines =
                chunk.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| buffer.len() + last + 1);
            buffer.extend_from_slice(&chunk);
            reader.feed(&buffer[..whole_lines])?;
            buffer.drain(..whole_lines);
            if chunk.len() < CHUNK as usize {
                break;
            }
        }
        reader.feed(&buffer)?;
        reader.finish()
    }

    pub fn read_text<E: Kinds>(text: &str, task: &TaskKey, shown_as: &str, visit: Visit<E>) -> Result<Self> {
        let mut reader = Reader::new(Self::empty(task, shown_as.into()), visit);
        reader.feed(text.as_bytes())?;
        reader.finish()
    }

    /// The draft version: a digest over the records' lines, without their line ends.
    pub fn version(&self) -> String {
        text::finish_digest(self.hasher.clone())
    }

    pub fn count(&self) -> u32 {
        self.count
    }

    fn count_of(&self, prefix: Prefix) -> u32 {
        self.lines.get(&prefix).map_or(0, |lines| lines.len() as u32)
    }

    fn accept(&mut self, id: RecordId, line: &str, line_number: u32) {
        if self.count > 0 {
            self.hasher.update("\n");
        }
        self.hasher.update(line);
        self.lines.entry(id.prefix).or_default().push(line_number);
        self.count += 1;
    }

    /// Gives one batch its ids and lines, as the next in this log.
    pub fn extend<E: Kinds>(&mut self, batch: Vec<(Origin, E)>) -> (Vec<Record<E>>, String) {
        let (size, mut lines) = (batch.len() as u32, String::new());
        let number = |((origin, event), place): ((Origin, E), u32)| {
            let id = RecordId { prefix: event.prefix(), number: self.count_of(event.prefix()) + 1 };
            let record = Record { id, seq: self.count + 1, origin, event };
            let line = record.to_line(&self.task, (size > 1).then_some((place, size)));
            self.accept(id, &line, record.seq);
            lines.extend([&line, "\n"]);
            record
        };
        let records = batch.into_iter().zip(1..).map(number).collect();
        (records, lines)
    }

    /// Appends one batch. The caller holds the lock, and drops this log if the append fails.
    pub fn append<E: Kinds>(&mut self, folder: &Folder, batch: Vec<(Origin, E)>) -> Result<Vec<Record<E>>> {
        let (records, mut lines) = self.extend(batch);
        if !self.ends_in_newline {
            lines.insert(0, '\n');
        }
        let size = self.kept + lines.len() as u64;
        if size > STORED_LIMIT as u64 {
            return Err(over_limit(&self.shown_as));
        }
        if self.size > self.kept {
            let (tail, _) =
                folder.chunk(E::FILE, self.kept, (self.size - self.kept) as u32)?.unwrap_or_default();
            folder.create(
                &format!("{}.torn-{}", E::FILE, text::short_digest(&text::digest(&tail), 12)),
                &tail,
            )?;
            folder.truncate(E::FILE, self.kept)?;
        }
        folder.append(E::FILE, &lines)?;
        (self.kept, self.size, self.ends_in_newline) = (size, size, true);
        Ok(records)
    }
}

fn over_limit(file: &str) -> Error {
    Error::new("too-large", format!("{file} would be over the limit of 256 MiB for a record log."))
        .hint("Continue in a new discussion.")
}
