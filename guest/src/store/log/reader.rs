//! Judges a log line by line: a record, a tail that a crash left, or damage.

use super::{Line, Log, Record, Visit, damage, is_conflict_marker, is_torn};
use crate::base::error::{Error, Result};
use crate::model::{Kinds, TaskKey};

pub struct Reader<'a, E> {
    pub log: Log,
    visit: Visit<'a, E>,
    line_number: u32,
    /// The records of a batch whose last one has not come yet, with their lines.
    batch: Vec<(Record<E>, String, u32)>,
    /// The number of a line that cannot be read. It is a torn write if it is the last line, and damage otherwise.
    torn: Option<u32>,
    /// Set when two records have the same `seq`. Reading goes on, because a duplicate id would give a better message.
    fork: Option<Error>,
}

impl<'a, E: Kinds> Reader<'a, E> {
    pub fn new(log: Log, visit: Visit<'a, E>) -> Self {
        Self { log, visit, line_number: 0, batch: Vec::new(), torn: None, fork: None }
    }

    pub fn feed(&mut self, bytes: &[u8]) -> Result<()> {
        bytes.split_inclusive(|byte| *byte == b'\n').try_for_each(|line| self.line(line))
    }

    pub fn finish(self) -> Result<Log> {
        self.fork.map_or(Ok(self.log), Err)
    }

    fn place(&self, line_number: u32) -> String {
        format!("{}, line {line_number},", self.log.shown_as)
    }

    fn repair_hint(&self) -> String {
        format!("Keep both sides with: {}", self.log.task.command("repair", ""))
    }

    fn line(&mut self, raw: &[u8]) -> Result<()> {
        self.line_number += 1;
        let start = self.log.size;
        self.log.size += raw.len() as u64;
        let mut line = raw.trim_ascii();
        if start == 0 {
            if matches!(line, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
                return Err(damage(&self.place(1), "it was saved as UTF-16, and a log is UTF-8"));
            }
            line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
        }
        // A crash can leave NULs after a record that is whole but for its line end.
        let padding = line.iter().rev().take_while(|byte| **byte == 0).count();
        let content = line[..line.len() - padding].trim_ascii();
        if content.is_empty() {
            if padding > 0 {
                self.torn.get_or_insert(self.line_number);
            } else if self.log.kept == start && self.torn.is_none() {
                (self.log.kept, self.log.ends_in_newline) = (self.log.size, raw.ends_with(b"\n"));
            }
            return Ok(());
        }
        if let Some(torn) = self.torn {
            return Err(damage(&self.place(torn), "it is cut off, and more lines follow it"));
        }
        let Some((text, parsed)) = self.parse(content)? else {
            self.torn = Some(self.line_number);
            return Ok(());
        };
        if self.take(parsed, text)? {
            let first_nul = if padding > 0 { raw.iter().position(|byte| *byte == 0) } else { None };
            let length = first_nul.unwrap_or(raw.len());
            (self.log.kept, self.log.ends_in_newline) =
                (start + length as u64, raw[..length].ends_with(b"\n"));
        }
        self.torn = (padding > 0).then_some(self.line_number);
        Ok(())
    }

    fn parse<'l>(&self, line: &'l [u8]) -> Result<Option<(&'l str, Line<E>)>> {
        let place = || self.place(self.line_number);
        let parsed = match str::from_utf8(line) {
            Ok(text) if is_conflict_marker(text) => {
                let message = format!("{} is a conflict marker that a git merge left.", place());
                return Err(Error::damaged(message).hint(self.repair_hint()));
            }
            Ok(text) => Line::parse(text, place).map(|parsed| Some((text, parsed))),
            Err(_) => Err(damage(&place(), "it is not UTF-8")),
        };
        parsed.or_else(|error| if is_torn(line) { Ok(None) } else { Err(error) })
    }

    /// True when the line completes a batch.
    fn take(&mut self, Line { record, task, batch }: Line<E>, text: &str) -> Result<bool> {
        if task != self.log.task_text && TaskKey::parse(&task).ok().as_ref() != Some(&self.log.task) {
            let cause = format!("it is a record of {task}, and this is {}", self.log.task);
            return Err(damage(&self.place(self.line_number), &cause));
        }
        self.check_order(&record)?;
        let (place, size) = batch.unwrap_or((1, 1));
        if place as usize != self.batch.len() + 1 || place > size {
            return Err(damage(&self.place(self.line_number), "a record of the batch before it is missing"));
        }
        if place < size {
            self.batch.push((record, text.into(), self.line_number));
            return Ok(false);
        }
        for (record, text, line_number) in std::mem::take(&mut self.batch) {
            self.accept(record, &text, line_number);
        }
        self.accept(record, text, self.line_number);
        Ok(true)
    }

    fn accept(&mut self, record: Record<E>, text: &str, line_number: u32) {
        let id = record.id;
        (self.visit)(record, &self.log);
        self.log.accept(id, text, line_number);
    }

    fn check_order(&mut self, record: &Record<E>) -> Result<()> {
        let (id, here) = (record.id, self.line_number);
        let merged = |reader: &Self, what: String| {
            let message = format!("{}: {what}. Two branches both added records.", reader.log.shown_as);
            Error::damaged(message).hint(format!("{} (repair saves the original)", reader.repair_hint()))
        };
        if let Some(first) =
            self.log.lines.get(&id.prefix).and_then(|lines| lines.get(id.number as usize - 1))
        {
            return Err(merged(self, format!("{id} is on line {first} and again on line {here}")));
        }
        let next_seq = self.log.count + self.batch.len() as u32 + 1;
        if record.seq < next_seq && self.fork.is_none() {
            self.fork =
                Some(merged(self, format!("{id} on line {here} takes the place of an earlier record")));
        }
        let in_batch = self.batch.iter().rfind(|(earlier, ..)| earlier.id.prefix == id.prefix);
        let previous = in_batch.map_or(self.log.count_of(id.prefix), |(earlier, ..)| earlier.id.number);
        if id.prefix != record.event.prefix() || id.number != previous + 1 || record.seq > next_seq {
            let cause = format!("{id} is out of order, so a record is missing or edited");
            let repair = self.log.task.command("repair", "--without-missing");
            return Err(damage(&self.place(here), &cause)
                .hint(format!("If you took a record out on purpose, as for a revert: {repair}")));
        }
        Ok(())
    }
}
