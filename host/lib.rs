//! okstra settles what to build before anybody builds it.
//!
//! This crate is the host. It finds the project, grants the component its capabilities, runs workers and talks to
//! people. Every rule of a discussion is in the component, which `build.rs` embeds.

mod changes;
mod cli;
mod discuss;
mod disk;
mod dispatch;
mod error;
mod interrupt;
mod json;
mod memory;
mod prepare;
mod project;
mod publish;
mod run_index;
mod runtime;
mod scout;
mod task;
mod text;
mod workers;

#[doc(hidden)]
pub use cli::main;
