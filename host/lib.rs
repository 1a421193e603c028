//! okstra settles what to build before anybody builds it.
//!
//! This crate is the host. It finds the project, grants the component its capabilities, runs workers and talks to
//! people. Every rule of a discussion is in the component, which `build.rs` embeds.
//!
//! To hold a discussion from your own program, with your own workers, start at [`Discussion`].

#![warn(missing_docs)]

mod app;
mod base;
mod client;
mod fronts;
mod home;
#[allow(dead_code, reason = "the guest uses the rest")]
#[path = "../model/mod.rs"]
mod model;
mod runtime;
mod workers;

pub use base::error::{Error, Result};
#[doc(hidden)]
pub use fronts::cli::main;
pub use fronts::embed::{
    Discussion, Draft, Duty, Failure, Job, Judgement, Question, Recovery, Revision, Scope,
};
