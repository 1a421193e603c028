//! Mends what a git merge, revert or cherry-pick did to a task.
//!
//! `choice` picks the side of the discussion's log that stays, and `records`, `links` and `adoptions` judge the other
//! sides' records. `files` settles the other files that conflict, and `revisions` builds a missing one again. For the
//! report, `history` finds what only git still has, and `state` reads the outcome from a `preview`. Only [`command`]
//! writes.

mod adoptions;
mod choice;
pub mod command;
mod files;
mod history;
mod lifecycle;
mod links;
mod mended;
mod preview;
mod records;
mod revisions;
mod state;
