//! What one person keeps across projects, under `OKSTRA_HOME`.

pub mod checkouts;
pub mod manager;
pub mod memory;
pub mod panes;
pub mod run_index;
