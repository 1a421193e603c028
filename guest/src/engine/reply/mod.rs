//! Turns what a worker printed into a reply, or into the reason why it is unusable.
//!
//! [`the_object`] finds the JSON among the prose. A reply's form is a struct of [`Words`] and [`List`]s, which take the
//! other shapes that models write where their meaning is plain.

mod example;
mod findings;
mod json;
mod object;
mod scan;
mod shapes;
mod verdicts;

pub use self::findings::{RawCitation, RawFinding, RawQuestion, citations, findings, question};
pub use self::object::{the_cited_object, the_object};
pub use self::shapes::{List, Words, stored_text, stored_texts};
pub use self::verdicts::{WrittenVerdict, ballots, verdicts};
use super::citation::Source;
use crate::base::{secrets, text};

pub const REPLY_LIMIT: usize = 16 << 20;
pub const LIST_LIMIT: usize = 1000;

/// Why a reply is unusable, in words that the worker is shown when it tries again.
pub type Unusable = String;

pub fn prose(printed: &str, source: &Source) -> Result<String, Unusable> {
    match text::without_folder(printed, &source.root).trim_start_matches('\u{feff}').trim() {
        "" => Err("it is empty".into()),
        text if text.len() > text::LIMIT => Err("it is over the limit of 1 MiB for a text".into()),
        text => Ok(secrets::mask(text).into_owned()),
    }
}

/// A worker's own words, short and safe enough to stand in a message.
fn excerpt(words: &str, characters: usize) -> String {
    // The secrets are masked first, because one that is cut in two is no longer recognised.
    let short = text::shorten(&secrets::mask(words), characters);
    secrets::mask(&text::one_line(&short)).into_owned()
}
