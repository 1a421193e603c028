//! What every other layer needs: errors, names, text and secrets.

pub mod error;
pub mod markdown;
pub mod names;
pub mod outline;
pub mod secrets;
pub mod text;
pub mod wit;
