//! Publishing a revision, and what follows from it: reopening, verifying and the Memory Book.

pub mod completion;
pub mod drift;
pub mod memory;
mod memory_state;
mod memory_summary;
pub mod publish;
pub mod replay;
