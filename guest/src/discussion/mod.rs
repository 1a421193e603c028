//! A discussion: from a start input to a revision that the user has confirmed.
//!
//! Its records fold into a [`state`], from which [`draft`] and [`revision`] are built. A [`session`] holds both for one
//! call. [`prepare`], [`inputs`], [`research`] and [`publication`] each hold one subject's rules and commands.
//! [`editor`] has what the editor is told and replies, and [`proposals`] what the user is then offered.

pub mod cautions;
pub mod draft;
pub mod draft_text;
pub mod editor;
pub mod inputs;
pub mod listing;
pub mod outcome;
pub mod prepare;
pub mod proposals;
pub mod publication;
pub mod readiness;
pub mod research;
pub mod revision;
pub mod session;
pub mod state;
pub mod views;
