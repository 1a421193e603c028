//! The component outside the `okstra` command: exported, embedded in three hosts, and replaying recorded logs.
//!
//! The Node and Python hosts need `examples/install.sh` to have run.

mod examples;
mod export;
#[path = "../fixtures/replay.rs"]
mod fixtures;
mod library;
mod replay;
mod support;
