//! Projects and their tasks, with one typed method for each export of the component.
//!
//! Each method chooses what its call is granted, so no caller can grant more than the export needs. The modules
//! follow the WIT's interfaces.

pub mod briefs;
mod follow_ups;
mod inputs;
mod lifecycle;
pub mod project;
pub mod pure;
mod repair;
mod reports;
mod research;
mod revisions;
mod runs;
pub mod task;
mod tidying;
mod views;

pub use self::research::Work;
pub use self::revisions::Confirmation;
pub use crate::runtime::bindings::exported::follow_ups::{FollowUp, OtherProject, Rewrite};
pub use crate::runtime::bindings::exported::inputs::{EntryChange, ItemFields, Reply as UserReply};
pub use crate::runtime::bindings::exported::research::{AttemptEnd, AttemptFailure, Replacement};
pub use crate::runtime::bindings::exported::tasks::{DiscussionRun, EditorChoice, Worker};
