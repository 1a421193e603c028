//! Mends a log of any kind that two git branches both appended to.
//!
//! [`markers`] and [`sides`] take the merged log apart into the logs of its branches. One side stays byte for byte, and
//! [`carry`] records the others after it, as a judge of that kind of log rules. Nothing here writes.

pub mod carry;
pub mod markers;
pub mod sides;
