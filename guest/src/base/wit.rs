//! The WIT's types, under the names by which the rules know them.

pub mod bindings {
    wit_bindgen::generate!({ path: "../wit", world: "discussion" });
}

pub use self::bindings::exports::okstra::discussion::follow_ups::{
    Export as WhichExport, FollowUp, OtherProject, Rewrite,
};
pub use self::bindings::exports::okstra::discussion::inputs::{EntryChange, ItemFields, Reply as UserReply};
pub use self::bindings::exports::okstra::discussion::reports::ChildLink;
pub use self::bindings::exports::okstra::discussion::research::{AttemptEnd, AttemptFailure, Replacement};
pub use self::bindings::exports::okstra::discussion::revisions::LogsAtCommit;
pub use self::bindings::exports::okstra::discussion::revisions::{
    Confirmation as ConfirmationRequest, FileHistory,
};
pub use self::bindings::exports::okstra::discussion::tasks::{DiscussionRun, EditorChoice, Task, Worker};
pub use self::bindings::okstra::discussion::files::Scope;
pub use self::bindings::okstra::discussion::tools::{MemoryEntry, ToolOutput};
pub use self::bindings::okstra::discussion::types::{Call, Error};
