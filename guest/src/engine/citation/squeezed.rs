//! Searches a file for a quote, whatever the whitespace of either.

use std::ops::{Range, RangeInclusive};

use unicode_normalization::UnicodeNormalization;

use super::strength::{Reach, Strength, is_spelt};
use crate::model::Check;

/// A quote of this length was probably cut short, and may end anywhere.
const LONG_QUOTE: usize = 80;
/// A short quote that is part of this many words is not looked for any further.
const MOST_PLACES: usize = 10_000;
/// How many bytes an ellipsis may stand for.
const LONGEST_GAP: usize = 4000;
/// At how many places of its first piece a quote with an ellipsis is tried.
const MOST_STARTS: usize = 32;

/// How a quote was found, and on which line if that is not the stated one.
pub type Found = (Check, Option<u32>);

const NOT_FOUND: Found = (Check::NotFound, None);

/// A text without its whitespace.
pub struct Squeezed {
    text: String,
    line_ends: Vec<usize>,
    /// The offsets at which only whitespace parted two words.
    word_breaks: Vec<usize>,
}

/// A quote as it is searched for.
struct Needle {
    text: String,
    needs_whole_words: bool,
    must_end_a_line: bool,
}

impl Needle {
    fn anywhere_in_a_word(quote: &str) -> Self {
        Self { text: Squeezed::of(quote).text, needs_whole_words: false, must_end_a_line: false }
    }
}

fn goes_on_as_a_number(rest: &str) -> bool {
    rest.strip_prefix(['.', '_']).unwrap_or(rest).starts_with(is_digit)
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

impl Squeezed {
    pub fn of(source: &str) -> Self {
        let (mut text, mut word_breaks) = (String::with_capacity(source.len()), Vec::new());
        let add_line = |line: &str| {
            for word in line.split_whitespace() {
                // Two numbers must not run together into one.
                if text.ends_with(is_digit) && goes_on_as_a_number(word) {
                    text.push(' ');
                }
                if text.ends_with(is_spelt) && word.starts_with(is_spelt) {
                    word_breaks.push(text.len());
                }
                if word.is_ascii() { text.push_str(word) } else { text.extend(word.nfc()) }
            }
            text.len()
        };
        let line_ends = source.split('\n').map(add_line).collect();
        Self { text, line_ends, word_breaks }
    }

    fn line_at(&self, offset: usize) -> u32 {
        self.line_ends.partition_point(|end| *end <= offset) as u32 + 1
    }

    /// None for a blank line, and for one that the file does not have.
    fn span_of(&self, line: u32) -> Option<Range<usize>> {
        let index = (line as usize).checked_sub(1)?;
        let end = *self.line_ends.get(index)?;
        let start = index.checked_sub(1).map_or(0, |before| self.line_ends[before]);
        (start < end).then_some(start..end)
    }

    /// The first place in `span` where the quote stands. `LIMIT = 100` does not stand in `LIMIT = 1000`.
    fn search(&self, span: Range<usize>, quote: &Needle) -> Option<usize> {
        let cuts_a_number =
            |at: usize| self.text[..at].ends_with(is_digit) && goes_on_as_a_number(&self.text[at..]);
        let cuts_a_word = |at: usize| {
            self.text[..at].ends_with(is_spelt)
                && self.text[at..].starts_with(is_spelt)
                && self.word_breaks.binary_search(&at).is_err()
        };
        let is_bad_end = |at: usize| {
            (quote.text.len() < LONG_QUOTE && cuts_a_number(at))
                || (quote.needs_whole_words && cuts_a_word(at))
        };
        let ends_well = |at: usize| !quote.must_end_a_line || self.line_ends.binary_search(&at).is_ok();
        let places = self.text.get(span.clone())?.match_indices(&quote.text);
        places
            .map(|(offset, _)| span.start + offset)
            .take(if quote.needs_whole_words { MOST_PLACES } else { usize::MAX })
            .find(|at| {
                !is_bad_end(*at) && !is_bad_end(at + quote.text.len()) && ends_well(at + quote.text.len())
            })
    }

    /// Where the quote stands on this line, or runs over it from a neighbour.
    fn search_at(&self, line: u32, quote: &Needle) -> Option<usize> {
        let Range { start, end } = self.span_of(line)?;
        let from = self.text.ceil_char_boundary((start + 1).saturating_sub(quote.text.len()));
        let to = self.text.floor_char_boundary(end + quote.text.len() - 1);
        self.search(from..to, quote)
    }

    /// Whether the quote is all of this line, or all of the lines from this one on.
    fn is_whole_from(&self, line: u32, quote: &Needle) -> bool {
        self.span_of(line).is_some_and(|span| {
            let (text, from_line) = (quote.text.as_str(), &self.text[span.start..]);
            // The space that parts two numbers belongs to neither line.
            let start = span.start + usize::from(from_line.starts_with(' '));
            self.text[start..].starts_with(text)
                && self.line_ends.binary_search(&(start + text.len())).is_ok()
        })
    }

    fn find_needle(&self, line: Option<u32>, quote: &Needle) -> Found {
        if quote.text.is_empty() {
            return NOT_FOUND;
        }
        if line.is_some_and(|line| self.search_at(line, quote).is_some()) {
            return (Check::Confirmed, None);
        }
        self.search(0..self.text.len(), quote).map_or(NOT_FOUND, |at| (Check::Moved, Some(self.line_at(at))))
    }

    /// Finds a quote however little it says. This is for one that was grounded when it was stored.
    pub fn find(&self, line: Option<u32>, quote: &str) -> Found {
        self.find_needle(line, &Needle::anywhere_in_a_word(quote))
    }

    pub fn find_at_a_line_end(&self, line: Option<u32>, quote: &str) -> Found {
        self.find_needle(line, &Needle { must_end_a_line: true, ..Needle::anywhere_in_a_word(quote) })
    }

    /// Finds a quote only where it says enough to identify the place.
    pub fn identify(&self, line: Option<u32>, quote: &str) -> Found {
        let Strength { reach, needs_whole_words } = Strength::of(quote);
        let quote = Needle { needs_whole_words, ..Needle::anywhere_in_a_word(quote) };
        let is_at_its_line = match (reach, line) {
            (Reach::Anywhere, _) => return self.find_needle(line, &quote),
            (Reach::OnItsLine, Some(line)) => self.search_at(line, &quote).is_some(),
            (Reach::AsItsWholeLine, Some(line)) => self.is_whole_from(line, &quote),
            (Reach::Nowhere, _) | (_, None) => false,
        };
        if is_at_its_line { (Check::Confirmed, None) } else { NOT_FOUND }
    }

    /// The lines over which `pieces` stand in this order, each near the one before it.
    pub fn lines_of_pieces(&self, line: Option<u32>, pieces: &[&str]) -> Option<RangeInclusive<u32>> {
        let needles: Vec<_> = pieces.iter().map(|piece| Needle::anywhere_in_a_word(piece)).collect();
        let (first, rest) = needles.split_first()?;
        let after = |at: usize| at + first.text.len();
        let lines_from = |start: usize| {
            let end = rest.iter().try_fold(after(start), |from, piece| {
                let to = self.text.floor_char_boundary(from + LONGEST_GAP + piece.text.len());
                Some(self.search(from..to, piece)? + piece.text.len())
            })?;
            Some(self.line_at(start)..=self.line_at(end - 1))
        };
        let next_start = |from: usize| self.search(from..self.text.len(), first);
        line.and_then(|line| lines_from(self.search_at(line, first)?)).or_else(|| {
            let starts = std::iter::successors(next_start(0), |start| next_start(after(*start)));
            starts.take(MOST_STARTS).find_map(lines_from)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "LIMIT = 100\n\ndef allow(n):\n    return n <= LIMIT  # 한도\n";

    fn find(line: u32, quote: &str) -> (Check, Option<u32>) {
        Squeezed::of(FILE).find(Some(line), quote)
    }

    #[test]
    fn a_quote_at_its_line_is_confirmed_whatever_its_whitespace() {
        for (line, quote) in
            [(1, "LIMIT=100"), (4, "\treturn n <=\u{a0}LIMIT"), (3, "def allow(n):\n return"), (4, "한도")]
        {
            assert_eq!(find(line, quote), (Check::Confirmed, None), "{quote}");
        }
    }

    #[test]
    fn a_quote_elsewhere_in_the_file_has_moved() {
        for line in [0, 1, 2, 4, 99] {
            assert_eq!(find(line, "def allow(n):"), (Check::Moved, Some(3)));
        }
    }

    #[test]
    fn a_part_of_a_number_is_not_that_number() {
        for source in ["MAX = 1000", "MAX = 100.5", "MAX = 100_000"] {
            assert_eq!(Squeezed::of(source).find(Some(1), "MAX = 100").0, Check::NotFound, "{source}");
        }
        assert_eq!(Squeezed::of("5100 ms").find(Some(1), "100 ms").0, Check::NotFound);
        for source in ["MAX = 100\n200", "MAX = 100.", "RATE_MAX = 100;"] {
            assert_eq!(Squeezed::of(source).find(Some(1), "MAX = 100").0, Check::Confirmed, "{source}");
        }
    }

    #[test]
    fn an_invented_or_empty_quote_is_not_found() {
        for quote in ["LIMIT = 60", "", " \n"] {
            assert_eq!(find(1, quote), (Check::NotFound, None));
        }
    }
}
