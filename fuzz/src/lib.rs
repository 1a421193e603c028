//! What the targets in `bin/` share. They run over the in-memory imports of the guest's native tests.

pub mod commands;
#[path = "../../guest/tests/native/disk.rs"]
pub mod disk;
pub mod edits;
pub mod project;
pub mod variants;
#[path = "../../guest/tests/native/verbs.rs"]
pub mod verbs;
#[path = "../../guest/tests/native/world.rs"]
pub mod world;
