//! Text on its way in from a person's file, and on its way out to a terminal.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::disk;
use super::error::{Error, Result};

pub use crate::model::text::{count, fold as fold_name, join, shell_word, short_commit};

pub const LIMIT: u64 = 1 << 20;

/// Reads a file as an editor saved it: with or without a BOM, as UTF-8 or UTF-16, with LF, CRLF or CR.
pub fn read_file(path: &Path) -> Result<String> {
    read(File::open(path).map_err(Error::io("read", path))?, path)
}

/// A file named on the command line, where `-` is stdin.
pub fn read_argument(path: &Path, limit: u64) -> Result<String> {
    if path == Path::new("-") {
        return read_up_to(std::io::stdin(), Path::new("stdin"), limit);
    }
    read_up_to(File::open(disk::as_stored(path)).map_err(Error::io("read", path))?, path, limit)
}

pub fn read(source: impl Read, name: &Path) -> Result<String> {
    read_up_to(source, name, LIMIT)
}

pub fn bytes_up_to(source: impl Read, name: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit + 1).read_to_end(&mut bytes).map_err(Error::io("read", name))?;
    if bytes.len() as u64 > limit { Err(over_limit(name, limit)) } else { Ok(bytes) }
}

pub fn over_limit(name: &Path, limit: u64) -> Error {
    Error::new("too-large", format!("{} is over the limit of {} MiB.", name.display(), limit >> 20))
}

fn read_up_to(source: impl Read, name: &Path, limit: u64) -> Result<String> {
    let bytes = bytes_up_to(source, name, limit)?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed || text.contains('\0') {
        return Err(
            Error::new("not-text", format!("{} is not text.", name.display())).hint("Save it as UTF-8.")
        );
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Spells out the characters with which a text could move the cursor or reorder a line.
pub fn for_terminal(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        let reorders = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if reorders || (character.is_control() && !matches!(character, '\n' | '\t')) {
            shown.extend(character.escape_unicode());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// What a program has printed, without its escape sequences.
pub fn without_colours(output: &str) -> String {
    console::strip_ansi_codes(output).into_owned()
}

/// A text that cannot pass for a further row of a list.
pub fn one_line(text: &str) -> String {
    text.replace(['\n', '\u{2028}', '\u{2029}'], " ")
}

pub fn same_name(one: &str, other: &str) -> bool {
    fold_name(one) == fold_name(other)
}

/// The one of `known` that a word misses by one slip of the fingers.
pub fn near_miss<'a>(word: &str, mut known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    known.find(|name| word.len() <= name.len() + 1 && strsim::osa_distance(word, name) == 1)
}

/// The line of `content` that a TOML error is about, from 1.
pub fn line_of_toml_error(content: &str, error: &toml::de::Error) -> usize {
    let before = error.span().and_then(|span| content.get(..span.start)).unwrap_or_default();
    before.matches('\n').count() + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_save_a_text_reads_the_same() {
        let utf16: Vec<u8> = "\u{feff}한도\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["한도\n".as_bytes(), "한도\r".as_bytes(), "\u{feff}한도\r\n".as_bytes(), &utf16] {
            assert_eq!(read(bytes, Path::new("a.md")).unwrap(), "한도\n");
        }
    }

    #[test]
    fn bytes_that_are_not_text_name_their_file() {
        assert_eq!(read(&b"\x89PNG\0"[..], Path::new("a.png")).unwrap_err().message, "a.png is not text.");
    }

    #[test]
    fn an_endless_input_is_refused_at_the_limit() {
        assert_eq!(read(std::io::repeat(b'a'), Path::new("-")).unwrap_err().code, "too-large");
    }

    #[test]
    fn escapes_are_shown_and_not_obeyed() {
        assert_eq!(for_terminal("a\x1b[2J\rb\n"), "a\\u{1b}[2J\\u{d}b\n");
    }
}
