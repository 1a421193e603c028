//! Files, logs and tasks: how anything is kept, whatever it means.

pub mod filing;
pub mod io;
pub mod log;
pub mod merge;
pub mod naming;
pub mod source_tree;
pub mod table;
pub mod tasks;
