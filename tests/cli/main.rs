//! The real binary, driven as a user or a lead would drive it.

mod discuss;
mod repair;
#[cfg(target_os = "linux")]
mod sandbox;
mod support;
