//! Mends what a git merge did to a task.
//!
//! [`markers`] and [`sides`] take a merged log apart into the logs of its branches, and [`choice`] picks the one
//! that stays byte for byte. [`carry`] records the others after it, as [`records`] and [`links`] judge each
//! record. [`files`] settles the other files that conflict. Nothing here writes.

pub mod carry;
pub mod choice;
pub mod files;
pub mod links;
pub mod markers;
pub mod records;
pub mod sides;

use crate::text;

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
