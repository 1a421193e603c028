//! The editor: one worker that merges what the analysers say twice, and drafts one list from the user's answers.
//!
//! It decides nothing. [`replies`] checks that it refers only to what it was given,
//! [`sources`] says what a list was made from, [`freshness`] whether it is up to date,
//! and [`authorship`] whose words an accepted item is.

pub mod authorship;
pub mod freshness;
pub mod replies;
pub mod sources;
