//! A project's tasks as a whole: what waits for the user, tidying up, and what `check` must cover.

mod briefs;
pub mod check_scope;
pub mod status;
pub mod tidying;
pub mod verifying;
