//! Carries a task from its brief through the phases.
//!
//! The log folds into a [`state`], and [`route`] says what is due from that: a record, some work of the host, or a stop
//! for the user. [`proceed`] goes on until one of the last two. Within a phase, [`consult`] derives from the ledgers
//! which calls are still owed, so a resumed task repeats none. [`status`] words where the task stands.
//! Once a plan is approved, [`building`] and [`verifying`] say what is due.

pub mod approval;
mod baseline;
pub mod building;
pub mod calls;
pub mod choosing;
mod consult;
pub mod decisions;
mod derived;
mod due;
pub mod handoff;
mod instruction;
mod integrity;
pub mod outcomes;
mod outside;
mod plan;
pub mod proceed;
pub mod replay;
pub mod replies;
mod requirements;
mod resolving;
mod route;
pub mod session;
pub mod start;
pub mod state;
pub mod status;
pub mod verifying;
pub mod view;
pub mod waiving;
