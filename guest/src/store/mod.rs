//! Files, logs and tasks: how anything is kept, whatever it means.

pub mod io;
pub mod log;
pub mod merge;
pub mod table;
pub mod tasks;
