//! Every rule of okstra, compiled to one WebAssembly component.
//!
//! A log of records folds into a state. A rule reads that state and gives a record, a resend or a refusal; it is pure,
//! and time is an argument. A command joins rules to the imports, and `component` exports the commands. Nothing here
//! has a clock, randomness or a hash order, so the same records give the same bytes on every host.
//!
//! The modules are layers, and each uses only those before it: [`model`], [`base`], [`store`], [`engine`],
//! [`discussion`], [`followup`], [`lifecycle`], [`report`], [`project`], [`repair`] and `component`.

pub mod base;
#[cfg(target_family = "wasm")]
mod component;
pub mod discussion;
pub mod engine;
pub mod followup;
pub mod lifecycle;
#[path = "../../model/mod.rs"]
pub mod model;
pub mod project;
pub mod repair;
pub mod report;
#[cfg(test)]
mod schema;
pub mod store;
