//! Mends a log of any kind that a git merge, revert or cherry-pick left in conflict.
//!
//! [`markers`], [`sides`] and `tangle` take the log apart into the logs of its branches. One side stays byte for byte,
//! and [`carry`] records the others after it, as a judge of that kind of log rules. Nothing here writes.

pub mod carry;
pub mod markers;
mod outcome;
pub mod rows;
pub mod sides;
mod tangle;
