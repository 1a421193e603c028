//! Has several workers do one duty, and judges what they reply. It knows nothing of what the work is for.
//!
//! A caller gives it a run's folder and its duties ([`ledger`]), a [`roster`] and an instruction. [`attempts`] opens and
//! ends each attempt, [`reply`] reads what was printed, and [`citation`] checks it against the source. [`merging`] joins
//! the findings that say the same, and [`refutation`] hands them to the other workers, whose [`votes`] classify them.
//! `poll` gathers one verifier's verdicts over its attempts.

pub mod attempts;
pub mod citation;
pub mod ledger;
pub mod merging;
mod poll;
pub mod prompts;
pub mod questions;
pub mod refutation;
pub mod reply;
pub mod roster;
pub mod runs;
pub mod votes;
