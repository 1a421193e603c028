//! Checks a quote against the project's source. Nothing is fetched.

use std::collections::BTreeMap;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use crate::base::error::{Error, Result};
use crate::base::{secrets, text};
use crate::model::{Check, Citation, Drift};
use crate::store::io::Folder;

/// A larger file is not read, and its citations stay unchecked.
const FILE_LIMIT: usize = 16 << 20;
const CACHE_LIMIT: usize = 64 << 20;
/// How much source one reply can make us go through, in a few seconds. Its further citations stay unchecked.
const SEARCH_LIMIT: u64 = 2 << 30;
/// Reading a file costs about as much as searching it this often.
const READ_COST: u64 = 10;
/// A quote of this length was probably cut short, and may end anywhere.
const LONG_QUOTE: usize = 80;

impl Citation {
    /// A citation grounds a statement when its quote was found in the source, on whichever line.
    pub fn grounds(&self) -> bool {
        matches!(self.check, Check::Confirmed | Check::Moved)
    }
}

pub fn is_grounded(evidence: &[Citation]) -> bool {
    evidence.iter().any(Citation::grounds)
}

/// A file without its whitespace, and the offset at which each line ends.
struct Squeezed {
    text: String,
    line_ends: Vec<usize>,
}

fn goes_on_as_a_number(rest: &str) -> bool {
    rest.strip_prefix(['.', '_']).unwrap_or(rest).starts_with(is_digit)
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

impl Squeezed {
    fn of(source: &str) -> Self {
        let mut text = String::with_capacity(source.len());
        let add_line = |line: &str| {
            for word in line.split_whitespace() {
                // Two numbers must not run together into one.
                if text.ends_with(is_digit) && goes_on_as_a_number(word) {
                    text.push(' ');
                }
                if word.is_ascii() { text.push_str(word) } else { text.extend(word.nfc()) }
            }
            text.len()
        };
        let line_ends = source.split('\n').map(add_line).collect();
        Self { text, line_ends }
    }

    /// The first place in `span` where the quote stands. `LIMIT = 100` does not stand in `LIMIT = 1000`.
    fn search(&self, span: Range<usize>, quote: &str) -> Option<usize> {
        let cuts_a_number =
            |at: usize| self.text[..at].ends_with(is_digit) && goes_on_as_a_number(&self.text[at..]);
        let mut places =
            self.text.get(span.clone())?.match_indices(quote).map(|(offset, _)| span.start + offset);
        places
            .find(|at| quote.len() >= LONG_QUOTE || !(cuts_a_number(*at) || cuts_a_number(at + quote.len())))
    }

    /// Whether the quote stands on this line, or runs over it from a neighbour.
    fn has_at(&self, line: u32, quote: &str) -> bool {
        let Some(&end) = (line as usize).checked_sub(1).and_then(|index| self.line_ends.get(index)) else {
            return false;
        };
        let start = if line == 1 { 0 } else { self.line_ends[line as usize - 2] };
        let from = self.text.ceil_char_boundary((start + 1).saturating_sub(quote.len()));
        let to = self.text.floor_char_boundary(end + quote.len() - 1);
        start < end && self.search(from..to, quote).is_some()
    }

    fn find(&self, line: Option<u32>, quote: &str) -> (Check, Option<u32>) {
        let quote = Self::of(quote).text;
        if quote.is_empty() {
            return (Check::NotFound, None);
        }
        if line.is_some_and(|line| self.has_at(line, &quote)) {
            return (Check::Confirmed, None);
        }
        match self.search(0..self.text.len(), &quote) {
            Some(offset) => {
                (Check::Moved, Some(self.line_ends.partition_point(|end| *end <= offset) as u32 + 1))
            }
            None => (Check::NotFound, None),
        }
    }
}

pub struct Source {
    folder: Folder,
    /// Where the project lies on the workers' machine. The store is committed, so it keeps no such path.
    pub root: String,
    /// Each file as it is and, for quotes that were stored masked, with its secrets masked.
    files: BTreeMap<(String, bool), Result<Squeezed, Check>>,
    cached_bytes: usize,
    searched_bytes: u64,
    failure: Option<Error>,
}

impl Source {
    pub fn new(folder: Folder) -> Self {
        Self {
            folder,
            root: String::new(),
            searched_bytes: 0,
            files: BTreeMap::new(),
            cached_bytes: 0,
            failure: None,
        }
    }

    /// Fails if a file could not be read. A failing disk says nothing about a citation, so the checks then do not count.
    pub fn finish(self) -> Result<()> {
        self.failure.map_or(Ok(()), Err)
    }

    fn file(&mut self, path: &str, masked: bool) -> &Result<Squeezed, Check> {
        if self.cached_bytes > CACHE_LIMIT {
            (self.files, self.cached_bytes) = Default::default();
        }
        self.files.entry((path.into(), masked)).or_insert_with(|| {
            // Our own records repeat what workers said, so they can ground nothing.
            let is_source = !path.split('/').any(|part| matches!(&*text::fold(part), ".okstra" | ".git"));
            match is_source.then(|| self.folder.bytes(path, FILE_LIMIT)) {
                Some(Ok(Some(bytes))) => {
                    self.cached_bytes += bytes.len();
                    self.searched_bytes += READ_COST * bytes.len() as u64;
                    let (source, _) = text::decode(&bytes);
                    Ok(if masked { Squeezed::of(&secrets::mask(&source)) } else { Squeezed::of(&source) })
                }
                Some(Err(error)) if error.code == "too-large" => Err(Check::Unchecked),
                Some(Err(error)) if error.code == "io" => {
                    self.failure = Some(error);
                    Err(Check::Unchecked)
                }
                _ => Err(Check::NotFound),
            }
        })
    }

    pub fn check(&mut self, citation: &mut Citation) {
        let path = citation.path.as_deref().filter(|_| self.searched_bytes < SEARCH_LIMIT);
        let (found, size) = match path.map(|path| self.file(path, false)) {
            Some(Ok(file)) => (file.find(citation.line, &citation.quote), file.text.len()),
            Some(Err(check)) => ((*check, None), 0),
            None => ((Check::Unchecked, None), 0),
        };
        (citation.check, citation.found_line) = found;
        self.searched_bytes += if citation.check == Check::Confirmed { 0 } else { size as u64 };
    }

    /// What has become of a citation that was grounded, and the line where its quote is now.
    pub fn drift(&mut self, path: &str, citation: &Citation) -> (Drift, Option<u32>) {
        let line = citation.found_line.or(citation.line);
        match self
            .file(path, citation.quote.contains("[secret: "))
            .as_ref()
            .map(|file| file.find(line, &citation.quote))
        {
            Ok((Check::Confirmed, _)) => (Drift::Intact, line),
            Ok((Check::Moved, now)) => (Drift::Moved, now),
            Ok(_) | Err(Check::Unchecked) => (Drift::Changed, None),
            Err(_) => (Drift::Missing, None),
        }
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
