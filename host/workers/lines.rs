//! Lines from a stream that arrives in pieces, in bounded memory.

use std::collections::VecDeque;
use std::process::ExitStatus;

use super::cutting::{cut_off, one_line};

/// A line of stderr is cut after this many bytes.
pub const NOTICE_LIMIT: usize = 4 << 10;

pub struct Lines {
    unfinished: Vec<u8>,
    limit: usize,
}

impl Lines {
    pub fn cut_at(limit: usize) -> Self {
        Self { unfinished: Vec::new(), limit }
    }

    /// Returns the lines that `bytes` completes, without colours and without the blank ones.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<String> {
        let lines = self.push_unchanged(bytes).into_iter();
        let plain = lines.map(|line| console::strip_ansi_codes(&line).trim_end().to_owned());
        plain.filter(|line| !line.is_empty()).collect()
    }

    /// For lines of JSON, whose texts may hold what looks like a colour.
    pub fn push_unchanged(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut lines = Vec::new();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.unfinished.extend(&piece[..piece.len().min(self.limit - self.unfinished.len())]);
            if piece.ends_with(b"\n") {
                let line = String::from_utf8_lossy(&self.unfinished);
                let is_cut = !self.unfinished.ends_with(b"\n");
                let line = if is_cut {
                    cut_off(line.trim_end_matches(char::REPLACEMENT_CHARACTER))
                } else {
                    line.trim_end().to_owned()
                };
                lines.extend((!line.is_empty()).then_some(line));
                self.unfinished.clear();
            }
        }
        lines
    }

    pub fn is_at_limit(&self) -> bool {
        self.unfinished.len() == self.limit
    }
}

/// The end of stderr, where a program says why it failed.
#[derive(Default)]
pub struct StderrTail(VecDeque<String>);

impl StderrTail {
    pub fn push(&mut self, line: &str) {
        if self.0.len() == 3 {
            self.0.pop_front();
        }
        self.0.push_back(one_line(line, 200));
    }

    pub fn explain(&self, status: ExitStatus) -> String {
        let ending = match status.code() {
            Some(code) => format!("The worker exited with status {code}"),
            None => format!("The worker was ended by {status}"),
        };
        self.joined().map_or(format!("{ending}."), |words| format!("{ending}: {words}"))
    }

    pub fn joined(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| Vec::from(self.0.clone()).join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_may_break_inside_a_character_and_an_endless_one_is_cut() {
        let mut lines = Lines::cut_at(8);
        let (start, end) = "한도\r\n\n0123 56789".as_bytes().split_at(4);
        assert!(lines.push(start).is_empty());
        assert_eq!(lines.push(end), ["한도"]);
        assert!(lines.is_at_limit());
        assert_eq!(lines.push(b"abc\nnext\n"), ["0123 …", "next"]);
    }
}
