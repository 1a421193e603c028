//! The okstra host.

mod cli;
mod disk;
mod error;
#[allow(dead_code)]
mod memory;
#[allow(dead_code)]
mod run_index;
#[allow(dead_code)]
mod scout;
mod text;
#[allow(dead_code)]
mod workers;
