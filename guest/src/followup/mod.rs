//! Follow-ups: briefs and exports that are pinned to a revision, and what a newer revision means for each.

pub mod background;
pub mod brief;
pub mod export;
pub mod impact;
pub mod linking;
pub mod links;
pub mod plans;
pub mod prepare;
pub mod standing;
pub mod views;
