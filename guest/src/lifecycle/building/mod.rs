//! The phase `implementation`: each stage is built in a worktree of its own, and must pass its [`gates`].
//!
//! Every fact here is about one git tree, and the host reports it. No reply of a model makes a stage done.

pub mod commands;
pub mod files;
pub mod gates;
pub mod merging;
pub mod schedule;
