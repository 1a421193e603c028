//! A project's tasks as a whole: what waits for the user, what went wrong, tidying up, and what `check` must cover.

pub mod audit;
mod briefs;
pub mod check;
mod damage;
pub mod status;
pub mod task_list;
pub mod tidying;
pub mod verifying;
