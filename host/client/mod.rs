//! Projects and their tasks, and the calls that the component answers about them.

pub mod briefs;
pub mod json;
pub mod project;
pub mod task;
