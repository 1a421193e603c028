//! Tells the Memory Book which text a revision's summary is about.
//!
//! A revision id does not: a revert, a second branch or another project of the same name gives it to another text. The
//! `memory-add` tool has no field for more, so the mark travels as a comment on the summary's last line.

use super::data;

const OPENING: &str = "\n<!-- okstra-revision ";
const CLOSING: &str = " -->\n";
/// Starts a line of every summary that okstra writes, also in entries that were stored without a mark.
pub const DIGEST_LABEL: &str = "Content digest: ";

data! {
    pub struct RevisionMark {
        pub content_digest: String,
        /// The digests of the discussion's earlier revisions, and of the texts that had this revision's id before.
        pub supersedes: Vec<String>,
        /// Whether the user wrote the summary.
        pub by_user: bool,
    }
}

impl RevisionMark {
    pub fn append_to(&self, summary: &str) -> String {
        format!("{summary}{OPENING}{}{CLOSING}", serde_json::json!(self))
    }

    /// The summary as it was, and its mark. None for a text without one.
    pub fn split_off(marked: &str) -> Option<(&str, Self)> {
        let (summary, mark) = marked.strip_suffix(CLOSING)?.rsplit_once(OPENING)?;
        Some((summary, serde_json::from_str(mark).ok()?))
    }
}

/// The content digest that a summary names. Users' words come before that line, so the last such line counts.
pub fn digest_in(summary: &str) -> Option<&str> {
    let mut rows = summary.lines().rev().filter_map(|line| line.strip_prefix("- "));
    rows.find_map(|row| row.strip_prefix(DIGEST_LABEL)).map(str::trim)
}
