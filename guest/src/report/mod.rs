//! What is said about a task afterwards: its report, its overview, the validation of a run, and its progress.

pub mod assembly;
mod detailed_plan;
mod former;
mod open_points;
mod outcome;
pub mod overview;
pub mod page;
pub mod progress;
mod timeline;
pub mod validation;
