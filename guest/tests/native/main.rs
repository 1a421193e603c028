//! The commands, natively, over imports that are kept in memory.

mod disk;
mod faults;
mod replies;
mod simulation;
mod world;
