//! One text of a source file, and the readings of a quote that are tried against it.

use std::cell::OnceCell;

use super::squeezed::{Found, Squeezed};
use super::strength::{Reach, Strength};
use super::{notation, punctuation};
use crate::model::Check;

/// The lines that a quote with an ellipsis runs over are stored in its place, up to this many bytes.
const LONGEST_FILLED: usize = 1000;
/// Searching around an ellipsis costs about as much as searching this many bytes.
const PIECE_COST: u64 = 128 << 10;

pub struct View {
    text: String,
    squeezed: Squeezed,
    /// With uniform punctuation. Only `drift` needs it, and only for a quote that is no longer at its line.
    uniform: OnceCell<Squeezed>,
}

/// A quote as it stands in the file.
pub struct Grounded {
    pub line: Option<u32>,
    pub quote: String,
    pub found: Found,
}

/// One way to understand a quote.
struct Reading {
    line: Option<u32>,
    quote: String,
    /// The number before the quote is not the cited line, so it may be a part of the quote that was made up.
    must_be_at_its_line: bool,
}

/// The quote as it was written, and then with less and less of what may have been added to it.
fn readings(path: &str, line: Option<u32>, quote: &str) -> Vec<Reading> {
    let at_the_cited_line = |quote: &str| Reading { line, quote: quote.into(), must_be_at_its_line: false };
    let mut readings = vec![at_the_cited_line(quote)];
    let unwrapped = notation::without_backticks(quote);
    readings.extend(unwrapped.map(at_the_cited_line));
    if let Some((number, bare)) = notation::without_line_numbers(unwrapped.unwrap_or(quote), path) {
        let is_cited = line.is_some_and(|line| (line.abs_diff(number) as usize) < quote.lines().count());
        let (line, must_be_at_its_line) =
            if is_cited { (line, false) } else { (Some(number), line.is_some()) };
        let quotes = [Some(bare.as_str()), notation::without_backticks(&bare)].into_iter().flatten();
        readings.extend(quotes.map(|quote| Reading { line, quote: quote.into(), must_be_at_its_line }));
    }
    readings
}

impl View {
    pub fn of(text: String) -> Self {
        Self { squeezed: Squeezed::of(&text), text, uniform: OnceCell::new() }
    }

    pub fn find(&self, line: Option<u32>, quote: &str) -> Found {
        self.squeezed.find(line, quote)
    }

    pub fn find_reformatted(&self, line: Option<u32>, quote: &str) -> Found {
        let uniform = self.uniform.get_or_init(|| Squeezed::of(&punctuation::uniform(&self.text)));
        // Without its semicolon, `limit = 100;` would also be found in `limit = 100 * 2`.
        if quote.trim_end().ends_with(';') {
            uniform.find_at_a_line_end(line, &punctuation::uniform(quote))
        } else {
            uniform.find(line, &punctuation::uniform(quote))
        }
    }

    /// Takes the first reading that is found, so a quote keeps the backticks, numbers or dots that its source has.
    /// Adds the bytes that it went through to `searched`.
    pub fn ground(&self, path: &str, line: Option<u32>, quote: &str, searched: &mut u64) -> Option<Grounded> {
        let readings = readings(path, line, quote);
        let literal = |reading: &Reading| self.identify(reading, &reading.quote, searched);
        readings.iter().find_map(literal).or_else(|| {
            readings.iter().find_map(|reading| {
                let filled = self.without_ellipses(reading, searched)?;
                self.identify(reading, filled, searched)
            })
        })
    }

    fn identify(&self, reading: &Reading, quote: &str, searched: &mut u64) -> Option<Grounded> {
        let found = self.squeezed.identify(reading.line, quote);
        let is_confirmed = found.0 == Check::Confirmed;
        *searched += if is_confirmed { 0 } else { self.text.len() as u64 };
        let is_grounded = is_confirmed || (found.0 == Check::Moved && !reading.must_be_at_its_line);
        is_grounded.then(|| Grounded { line: reading.line, quote: quote.into(), found })
    }

    /// What is stored for a quote with ellipses. It is text of the file, so that `drift` can look for it.
    fn without_ellipses<'a>(&'a self, reading: &'a Reading, searched: &mut u64) -> Option<&'a str> {
        let pieces = notation::pieces(&reading.quote)?;
        if let [only] = pieces[..] {
            return Some(only);
        }
        // Pieces that say nothing, as in `e ... )`, would be found anywhere and then filled to a real line.
        let telling = pieces.iter().find(|piece| Strength::of(piece).reach == Reach::Anywhere)?;
        *searched += 2 * self.text.len() as u64 + PIECE_COST * pieces.len() as u64;
        let lines = self.squeezed.lines_of_pieces(reading.line, &pieces)?;
        let mut lengths = self.text.split_inclusive('\n').map(str::len);
        let start: usize = lengths.by_ref().take(*lines.start() as usize - 1).sum();
        let length: usize = lengths.take(lines.count()).sum();
        Some(if length <= LONGEST_FILLED { self.text[start..start + length].trim() } else { telling })
    }
}
