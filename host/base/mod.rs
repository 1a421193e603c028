//! What every other layer needs: errors, files, text and signals.

pub mod disk;
pub mod error;
pub mod signals;
pub mod text;
