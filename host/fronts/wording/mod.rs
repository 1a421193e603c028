//! Read models as plain text, for every front that shows them.

pub mod building;
pub mod changes;
pub mod lifecycle;
pub mod memory;
pub mod proposals;
pub mod review;
pub mod verdict;
