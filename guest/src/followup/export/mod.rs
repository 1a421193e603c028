//! A revision as the files that another tool starts from.
//!
//! `place` says where they go: into the project's `series`, under a name in its `scheme`. A module for each format
//! renders them from a `selection`. Each Markdown file carries a [`pin`], from which [`tracking`] reads where the
//! export stands. The host does the writing.

pub mod commands;
mod madr;
mod naming;
mod openspec;
pub mod pin;
mod place;
mod rendering;
mod scheme;
mod selection;
mod series;
mod speckit;
pub mod tracking;
