//! What is said about a task afterwards: its report, its overview, the validation of a run, and its progress.

pub mod assembly;
mod detailed_plan;
mod former;
mod history;
mod open_points;
mod outcome;
pub mod overview;
pub mod page;
mod phase_run;
mod problems;
pub mod progress;
pub mod task;
mod timeline;
pub mod validation;
