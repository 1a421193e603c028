//! The rules of a discussion.

#[allow(dead_code)]
mod secrets;
