//! The okstra host.

mod cli;
mod disk;
mod error;
mod text;
#[allow(dead_code)]
mod workers;
