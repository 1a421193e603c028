//! What is said about a discussion afterwards: its report, the validation of a run, and a task's progress.

pub mod assembly;
mod detailed_plan;
pub mod page;
pub mod progress;
mod timeline;
pub mod validation;
