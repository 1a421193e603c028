//! The real binary, driven as a user or a lead would drive it.

mod discuss;
mod support;
