//! What the targets in `bin/` share. They run over the in-memory imports of the guest's native tests, and under the host
//! that those tests play.

pub mod commands;
#[path = "../../guest/tests/native/disk.rs"]
pub mod disk;
#[path = "../../guest/tests/native/lifecycle/driver.rs"]
pub mod driver;
pub mod duties;
#[path = "../../guest/tests/native/edited.rs"]
pub mod edited;
pub mod editing;
pub mod edits;
pub mod logs;
pub mod project;
pub mod scene;
#[path = "../../guest/tests/native/lifecycle/script.rs"]
pub mod script;
pub mod stored;
pub mod stories;
pub mod variants;
#[path = "../../guest/tests/native/verbs.rs"]
pub mod verbs;
#[path = "../../guest/tests/native/lifecycle/workshop.rs"]
pub mod workshop;
#[path = "../../guest/tests/native/world.rs"]
pub mod world;
