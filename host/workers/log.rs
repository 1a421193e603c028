//! An attempt's log. A long one keeps its beginning and its end, where the causes are.

use std::collections::VecDeque;
use std::time::Instant;

use super::event::Event;
use super::lines::{Lines, NOTICE_LIMIT};

const MAX_LINES: usize = 5_000;
const HEAD_LINES: usize = 2_500;
const LINE_WIDTH: usize = 500;

fn line(started: Instant, event: &Event) -> String {
    format!("{:6.1}s {}\n", started.elapsed().as_secs_f32(), event.describe(LINE_WIDTH))
}

pub struct Log {
    lines: LiveLines,
    head: Vec<String>,
    tail: VecDeque<String>,
    left_out: usize,
}

impl Log {
    pub fn new(started: Instant) -> Self {
        Self { lines: LiveLines::since(started), head: Vec::new(), tail: VecDeque::new(), left_out: 0 }
    }

    pub fn record(&mut self, event: &Event) {
        self.lines.push(event).into_iter().for_each(|line| self.keep(line));
    }

    fn keep(&mut self, line: String) {
        if self.head.len() < HEAD_LINES {
            return self.head.push(line);
        }
        self.tail.push_back(line);
        // One line is kept free for the note on what was left out.
        if HEAD_LINES + self.tail.len() == MAX_LINES {
            self.tail.pop_front();
            self.left_out += 1;
        }
    }

    pub fn into_text(mut self) -> String {
        self.lines.finish().into_iter().for_each(|line| self.keep(line));
        let gap = (self.left_out > 0).then(|| format!("[{} lines left out]\n", self.left_out));
        self.head.into_iter().chain(gap).chain(self.tail).collect()
    }
}

/// The log's lines, as they come. The pieces of a message are joined into whole lines, since a word or a
/// secret may be split between two of them.
pub struct LiveLines {
    started: Instant,
    message: Lines,
}

impl LiveLines {
    pub fn start() -> Self {
        Self::since(Instant::now())
    }

    fn since(started: Instant) -> Self {
        Self { started, message: Lines::cut_at(NOTICE_LIMIT) }
    }

    /// Returns the lines that the event completes.
    pub fn push(&mut self, event: &Event) -> Vec<String> {
        let Event::TextPart(part) = event else {
            let mut lines = self.finish();
            lines.push(line(self.started, event));
            return lines;
        };
        self.continue_message(part)
    }

    /// Returns the line that was begun, if there is one.
    pub fn finish(&mut self) -> Vec<String> {
        self.continue_message("\n")
    }

    fn continue_message(&mut self, part: &str) -> Vec<String> {
        let texts = self.message.push_unchanged(part.as_bytes()).into_iter();
        texts.map(|text| line(self.started, &Event::Text(text))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pieces_of_a_message_are_shown_as_whole_lines() {
        let mut live = LiveLines::start();
        let parts = ["The li", "mit\n\nis 1", "00"].map(|part| Event::TextPart(part.into()));
        let events = parts.into_iter().chain([Event::Result(Ok(()))]);
        let lines: Vec<_> = events.flat_map(|event| live.push(&event)).collect();
        let texts: Vec<_> = lines.iter().map(|line| line.split_once("s ").unwrap().1).collect();
        assert_eq!(texts, ["says: The limit\n", "says: is 100\n", "finished\n"]);
    }

    #[test]
    fn the_stored_log_joins_the_pieces_of_a_word() {
        let mut log = Log::new(Instant::now());
        ["ghp_", "A1b2"].into_iter().for_each(|part| log.record(&Event::TextPart(part.into())));
        assert!(log.into_text().ends_with("s says: ghp_A1b2\n"));
    }

    #[test]
    fn a_flood_keeps_both_ends_within_the_cap() {
        let mut log = Log::new(Instant::now());
        (1..=6_000).for_each(|number| log.record(&Event::Notice(format!("step\n{number}"))));
        let text = log.into_text();
        let lines: Vec<_> = text.lines().collect();
        assert_eq!(lines.len(), MAX_LINES);
        assert!(lines[0].ends_with("step 1") && lines[MAX_LINES - 1].ends_with("step 6000"));
        assert_eq!(lines[HEAD_LINES], "[1001 lines left out]");
    }
}
