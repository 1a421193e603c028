//! Mends what a git merge did to a task.
//!
//! `choice` picks the side of the discussion's log that stays, `records` and `links` judge the other sides' records, and
//! `files` settles the other files that conflict. Only [`command`] writes.

mod choice;
pub mod command;
mod files;
mod links;
mod mended;
mod records;
