//! One file as a repair would leave it.

use crate::base::text;

/// A file's mended text, and the bytes that it replaces.
pub struct Mended {
    pub file: String,
    pub original: Vec<u8>,
    pub text: String,
}

impl Mended {
    pub fn saved_as(&self) -> String {
        format!("{}.before-repair-{}", self.file, text::short_digest(&text::digest(&self.original), 12))
    }
}
