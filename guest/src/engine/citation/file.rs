//! One source file, in each way that a worker may have seen it.

use super::notebook;
use super::squeezed::Found;
use super::view::{Grounded, View};
use crate::base::{secrets, text};
use crate::model::Check;

pub struct SourceFile {
    /// The file's own text and, before it, a notebook's cells. All views count lines as the file does.
    views: Vec<View>,
    unreadable: Unreadable,
}

/// Which characters of a file we cannot read, since we guess no encoding.
enum Unreadable {
    None,
    /// As in Latin-1 or Shift JIS.
    AllButAscii,
    /// As in UTF-16 without a byte order mark.
    All,
}

impl SourceFile {
    /// `masked` is for quotes that were stored with their secrets masked.
    pub fn of(path: &str, bytes: &[u8], masked: bool) -> Self {
        let (source, is_malformed) = text::decode(bytes);
        // ISO-2022-JP is valid as ASCII, and begins its own characters with this escape.
        let unreadable = if source.contains('\0') {
            Unreadable::All
        } else if is_malformed || source.contains("\x1b$B") {
            Unreadable::AllButAscii
        } else {
            Unreadable::None
        };
        let cells = notebook::is_notebook(path).then(|| notebook::shown_text(&source));
        let view = |text: String| View::of(if masked { secrets::mask(&text).into_owned() } else { text });
        Self { views: cells.into_iter().chain([source]).map(view).collect(), unreadable }
    }

    /// Adds the bytes that it went through to `searched`.
    pub fn ground(&self, path: &str, line: Option<u32>, quote: &str, searched: &mut u64) -> Option<Grounded> {
        // U+FFFD stands for any bytes that could not be read, so finding it shows nothing about them.
        if quote.contains(char::REPLACEMENT_CHARACTER) && self.may_hide(quote) {
            return None;
        }
        let found = self.views.iter().filter_map(|view| view.ground(path, line, quote, searched));
        found.min_by_key(|grounded| grounded.found.0)
    }

    /// Whether a quote that was not found may stand in the part of the file that we cannot read.
    pub fn may_hide(&self, quote: &str) -> bool {
        match self.unreadable {
            Unreadable::None => false,
            Unreadable::AllButAscii => quote.chars().any(|it| !it.is_ascii() && it != '…'),
            Unreadable::All => true,
        }
    }

    /// Finds a quote that was grounded when it was stored, also where a formatter has been over it since.
    pub fn find_again(&self, line: Option<u32>, quote: &str) -> Found {
        let best = |find: fn(&View, Option<u32>, &str) -> Found| {
            let found = self.views.iter().map(|view| find(view, line, quote));
            found.min_by_key(|(check, _)| *check).expect("a file has its own text as a view")
        };
        match best(View::find) {
            confirmed @ (Check::Confirmed, _) => confirmed,
            elsewhere => std::cmp::min_by_key(elsewhere, best(View::find_reformatted), |(check, _)| *check),
        }
    }
}
