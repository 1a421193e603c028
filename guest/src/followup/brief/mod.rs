//! The brief that a follow-up starts from.

pub mod commands;
pub mod intent;
pub mod render;
mod sections;
pub mod tracking;
pub mod validate;
mod writing;
