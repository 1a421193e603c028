//! What every other layer needs: errors, files, git, random names, text and signals.

pub mod disk;
pub mod error;
pub mod git;
pub mod markdown;
pub mod random;
pub mod signals;
pub mod text;
