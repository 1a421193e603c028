//! Writes a call's events to the log that its pane shows, with their secrets masked.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::base::error::Result;
use crate::base::text;
use crate::home::panes::{PaneFolder, RunningCall};
use crate::workers::secrets::Masker;
use crate::workers::{Event, Failure, Job, LiveLines};

/// A log that would grow beyond this begins anew. What the pane has shown stays in its history.
const MOST_BYTES: u64 = 1 << 20;
/// Masking is a call into the component, so lines gather for this long and are masked together.
const GATHERING: Duration = Duration::from_millis(50);
/// A worker waits for its pane only when this many lines have gathered.
const MOST_WAITING_LINES: usize = 16_384;
const BATCH_BYTES: usize = 256 << 10;
/// More than any private key has.
const MOST_HELD_LINES: usize = 200;

pub struct LiveLog {
    call: RunningCall,
    lines: Mutex<LiveLines>,
    sender: SyncSender<String>,
    writer: JoinHandle<()>,
}

impl LiveLog {
    pub(super) fn begin(folder: &PaneFolder, job: &Job, masker: Masker) -> Result<Self> {
        let stage = job.stage.map(|stage| format!(", stage {stage}")).unwrap_or_default();
        let attempt = if job.attempt > 1 { format!(", attempt {}", job.attempt) } else { String::new() };
        let title = text::one_line(&format!("{}: {}{stage}{attempt}", job.worker_id, job.duty));
        let call = folder.begin_call(&title)?;
        let (sender, receiver) = mpsc::sync_channel(MOST_WAITING_LINES);
        let path = folder.log();
        let writer = thread::spawn(move || write_all(&receiver, &LogFile { path, masker }));
        let log = Self { call, lines: Mutex::new(LiveLines::start()), sender, writer };
        log.send(vec![format!("--- {title}\n")]);
        Ok(log)
    }

    fn send(&self, lines: Vec<String>) {
        // The writer leaves when the pane has been closed.
        let _ = lines.into_iter().try_for_each(|line| self.sender.send(line));
    }

    pub fn record(&self, event: &Event) {
        self.send(self.lines.lock().unwrap_or_else(PoisonError::into_inner).push(event));
    }

    pub fn end(self, failure: Option<&Failure>) {
        if let Some(failure) = failure {
            self.record(&Event::of_failure(failure));
        }
        self.send(self.lines.lock().unwrap_or_else(PoisonError::into_inner).finish());
        drop(self.sender);
        let _ = self.writer.join();
        self.call.end(&failure.map_or("finished".into(), |it| format!("failed ({})", it.cause.name())));
    }
}

fn write_all(lines: &Receiver<String>, log: &LogFile) {
    let (mut batch, mut is_behind) = (Batch::default(), false);
    while let Ok(first) = lines.recv() {
        // In a flood, the next batch has gathered while the last was masked.
        if !is_behind {
            thread::sleep(GATHERING);
        }
        is_behind = [first].into_iter().chain(lines.try_iter()).any(|line| {
            batch.push(&line);
            batch.text.len() >= BATCH_BYTES
        });
        if log.append(&batch.take_ready()).is_err() {
            return;
        }
    }
    let _ = log.append(&batch.text);
}

/// Lines that are not yet masked. A private key is known for one only as a whole, so its lines wait for its last.
#[derive(Default)]
struct Batch {
    text: String,
    /// Where a key begins that has not yet ended.
    open_key: Option<usize>,
}

impl Batch {
    fn push(&mut self, line: &str) {
        let begins_a_key = line.rsplit_once("-----BEGIN ").is_some_and(|(_, rest)| {
            rest.contains("PRIVATE KEY") && rest.trim_end().ends_with("-----") && !rest.contains("-----END ")
        });
        let is_endless = self.open_key.is_some_and(|at| self.text[at..].lines().count() >= MOST_HELD_LINES);
        if line.contains("-----END ") || is_endless {
            self.open_key = None;
        }
        if begins_a_key {
            self.open_key = Some(self.text.len());
        }
        self.text.push_str(line);
    }

    fn take_ready(&mut self) -> String {
        let ready = self.open_key.unwrap_or(self.text.len());
        self.open_key = self.open_key.map(|_| 0);
        self.text.drain(..ready).collect()
    }
}

struct LogFile {
    path: PathBuf,
    masker: Masker,
}

impl LogFile {
    fn append(&self, lines: &str) -> io::Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        let masked =
            self.masker.mask(lines).unwrap_or_else(|error| format!("[Lines are left out. {error}]\n"));
        // The viewer reads the old file to its end, which it could not do if that were cut.
        if self.path.metadata().is_ok_and(|file| file.len() + masked.len() as u64 > MOST_BYTES) {
            fs::remove_file(&self.path)?;
        }
        File::options().create(true).append(true).open(&self.path)?.write_all(masked.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lines_of_a_key_wait_for_its_last() {
        let [begin, end] = ["BEGIN", "END"].map(|word| format!("-----{word} RSA PRIVATE KEY-----\n"));
        let mut batch = Batch::default();
        ["before\n", &begin, "AAAA\n"].into_iter().for_each(|line| batch.push(line));
        assert_eq!(batch.take_ready(), "before\n");
        batch.push("BBBB\n");
        assert_eq!(batch.take_ready(), "");
        batch.push(&end);
        assert_eq!(batch.take_ready(), format!("{begin}AAAA\nBBBB\n{end}"));

        batch.push(&begin);
        (0..MOST_HELD_LINES).for_each(|_| batch.push("no key\n"));
        assert_eq!(batch.take_ready().lines().count(), MOST_HELD_LINES + 1);
    }

    #[test]
    fn a_full_log_begins_anew() {
        let folder = tempfile::tempdir().unwrap();
        let log =
            LogFile { path: folder.path().join("live.log"), masker: Masker::new(Vec::new(), Vec::new()) };
        fs::write(&log.path, vec![b'\n'; MOST_BYTES as usize - 5]).unwrap();
        log.append("fits\n").unwrap();
        assert_eq!(log.path.metadata().unwrap().len(), MOST_BYTES);
        log.append("next\n").unwrap();
        assert_eq!(fs::read_to_string(&log.path).unwrap(), "next\n");
    }
}
