//! okstra settles what to build before anybody builds it.
//!
//! This crate is the host. It finds the project, grants the component its capabilities, runs workers and talks to
//! people. Every rule of a discussion is in the component, which `build.rs` embeds.
//!
//! To hold a discussion from your own program, with your own workers, start at [`Discussion`].

#![warn(missing_docs)]

mod briefs;
mod changes;
mod cli;
mod discuss;
mod disk;
mod dispatch;
mod embed;
mod error;
mod export;
mod install;
mod interrupt;
mod json;
mod manager;
mod mcp;
mod memory;
mod prepare;
mod project;
mod publish;
mod report;
mod run_index;
mod runtime;
mod scout;
mod task;
mod text;
mod wizard;
mod workers;

#[doc(hidden)]
pub use cli::main;
pub use embed::{Discussion, Draft, Duty, Failure, Job, Question, Recovery, Revision, Scope};
pub use error::{Error, Result};
