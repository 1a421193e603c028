//! The data that the guest and the host share: what is stored, and what each export answers.
//!
//! Both crates compile this folder as their module `model`, so a misspelt key does not compile on either side. It is
//! not a crate of its own, because a packaged `okstra` could not depend on a crate that is not published.
//!
//! It holds parsing, look-ups and the wording of commands, and nothing that decides what is recorded. The guest adds
//! such methods to these types in its own modules, where the host cannot reach them.
//!
//! `schemas/` is generated from the types, so a key may be added and never changed.

mod answers;
mod attempts;
mod draft;
mod editor;
mod findings;
mod follow_ups;
pub mod frontmatter;
mod ids;
mod invalid;
mod items;
pub mod lifecycle;
mod links;
mod log;
mod macros;
pub mod markdown;
mod names;
mod next;
mod project;
mod proposals;
mod records;
mod repair;
mod reports;
pub mod requirement_text;
mod research;
mod revision;
pub mod revision_mark;
mod run_audit;
mod runs;
#[cfg(test)]
mod schema;
pub mod start_input;
pub mod text;
mod views;

pub use self::answers::*;
pub use self::attempts::*;
pub use self::draft::*;
pub use self::editor::*;
pub use self::findings::*;
pub use self::follow_ups::*;
pub use self::ids::*;
pub use self::invalid::*;
pub use self::items::*;
pub use self::links::*;
pub use self::log::*;
pub(crate) use self::macros::{data, words};
pub use self::names::*;
pub use self::next::*;
pub use self::project::*;
pub use self::proposals::*;
pub use self::records::*;
pub use self::repair::*;
pub use self::reports::*;
pub use self::research::*;
pub use self::revision::*;
pub use self::run_audit::*;
pub use self::runs::*;
pub use self::views::*;
