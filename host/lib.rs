//! The okstra host.

mod cli;
mod disk;
mod error;
mod text;
