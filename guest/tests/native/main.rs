//! The commands, natively, over imports that are kept in memory.

mod disk;
mod edited;
mod engine;
mod examples;
mod faults;
mod lifecycle;
mod replies;
mod rules;
mod simulation;
mod verbs;
mod verdicts;
mod world;
