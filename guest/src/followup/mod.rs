//! Follow-ups: briefs pinned to a revision, and what a newer revision means for each.

pub mod brief;
pub mod impact;
pub mod linking;
pub mod links;
pub mod standing;
pub mod validate;
