//! The program in a worker's pane. It follows the live log, and keeps a line of status below it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::Duration;

use console::{Term, style, truncate_str};

use crate::base::error::Result;
use crate::base::signals;
use crate::base::text::for_terminal;
use crate::home::panes::{LatestCall, PaneFolder};

const POLL: Duration = Duration::from_millis(100);
const CLEAR_LINE: &str = "\r\x1b[K";

/// Returns when okstra has removed the folder, or when the user closes the pane. Nothing of the pane is then left.
pub fn view(folder: &PaneFolder) -> Result<()> {
    let is_closed = signals::flag();
    // The pane may have been reclaimed before it got this far.
    let Some(_viewing) = folder.latest_call().and_then(|_| folder.start_viewing().ok()) else {
        return Ok(());
    };
    let mut log = Follower { path: folder.log(), reader: None, unfinished: Vec::new() };
    let (mut terminal, mut shown_status) = (Term::stdout(), String::new());
    while !is_closed.load(Ordering::Relaxed) {
        // A call may begin or end while its file is read, and must not look interrupted then.
        let was_working = folder.is_working();
        let Some(call) = folder.latest_call() else { break };
        let status = status(&call, was_working || folder.is_working());
        let status =
            truncate_str(&status, usize::from(terminal.size().1).saturating_sub(1), "…").into_owned();
        let lines = for_terminal(&log.new_lines());
        if !lines.is_empty() || status != shown_status {
            let title = format!("\x1b]2;{}\x07", for_terminal(&call.title));
            let screen = format!("{title}{CLEAR_LINE}{lines}{}", style(&status).reverse());
            if terminal.write_all(screen.as_bytes()).is_err() {
                break;
            }
            shown_status = status;
        }
        std::thread::sleep(POLL);
    }
    folder.remove()
}

fn status(call: &LatestCall, is_working: bool) -> String {
    let state = match &call.outcome {
        _ if call.title.is_empty() => return String::new(),
        Some(outcome) => outcome,
        None if is_working => "working",
        None => "interrupted",
    };
    // The state comes first, because a narrow pane cuts the end off.
    for_terminal(&format!("[{state}] {}", call.title))
}

/// Reads a log as it grows, and goes on with the file that takes its place.
struct Follower {
    path: PathBuf,
    reader: Option<BufReader<File>>,
    unfinished: Vec<u8>,
}

impl Follower {
    fn new_lines(&mut self) -> String {
        let inode = |file: io::Result<std::fs::Metadata>| file.ok().map(|file| file.ino());
        let is_replaced =
            inode(self.path.metadata()) != self.reader.as_ref().and_then(|it| inode(it.get_ref().metadata()));
        let mut lines = self.read_to_the_end();
        if is_replaced {
            self.reader = File::open(&self.path).ok().map(BufReader::new);
            lines += &self.read_to_the_end();
        }
        lines
    }

    fn read_to_the_end(&mut self) -> String {
        let mut lines = String::new();
        while let Some(reader) = &mut self.reader
            && reader.read_until(b'\n', &mut self.unfinished).is_ok()
            && self.unfinished.ends_with(b"\n")
        {
            lines += &String::from_utf8_lossy(&std::mem::take(&mut self.unfinished));
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn no_line_is_lost_or_torn_when_the_log_begins_anew() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("live.log");
        let append = |bytes: &[u8]| {
            File::options().create(true).append(true).open(&path).unwrap().write_all(bytes).unwrap()
        };
        let mut log = Follower { path: path.clone(), reader: None, unfinished: Vec::new() };
        assert_eq!(log.new_lines(), "");

        let (start, end) = "one\n한도\n".as_bytes().split_at(5);
        append(start);
        assert_eq!(log.new_lines(), "one\n");
        append(end);
        fs::remove_file(&path).unwrap();
        append(b"three\n");
        assert_eq!(log.new_lines(), "한도\nthree\n");
    }
}
