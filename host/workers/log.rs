//! An attempt's log. A long one keeps its beginning and its end, where the causes are.

use std::collections::VecDeque;
use std::time::Instant;

use super::event::Event;

const MAX_LINES: usize = 5_000;
const HEAD_LINES: usize = 2_500;
const LINE_WIDTH: usize = 500;

pub struct Log {
    started: Instant,
    head: Vec<String>,
    tail: VecDeque<String>,
    left_out: usize,
}

impl Log {
    pub fn new(started: Instant) -> Self {
        Self { started, head: Vec::new(), tail: VecDeque::new(), left_out: 0 }
    }

    pub fn record(&mut self, event: &Event) {
        let line = format!("{:6.1}s {}\n", self.started.elapsed().as_secs_f32(), event.describe(LINE_WIDTH));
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

    pub fn into_text(self) -> String {
        let gap = (self.left_out > 0).then(|| format!("[{} lines left out]\n", self.left_out));
        self.head.into_iter().chain(gap).chain(self.tail).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
