//! What every other layer needs: errors, files, random names, text and signals.

pub mod disk;
pub mod error;
pub mod markdown;
pub mod random;
pub mod signals;
pub mod text;
