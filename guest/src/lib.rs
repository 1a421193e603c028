//! Every rule of an okstra discussion, compiled to one WebAssembly component.
//!
//! A [`log::Log`] of [`records`] folds into a [`state::Discussion`]. The [`rules`] read that state and decide on
//! a record or a refusal; they are pure, and time is an argument. [`commands`] join them to the imports of [`io`],
//! and `component` exports the commands. Nothing here has a clock, randomness or a hash order, so the same records
//! give the same bytes on every host.

pub mod commands;
#[cfg(target_family = "wasm")]
mod component;
pub mod error;
pub mod export;
pub mod followup;
pub mod ids;
pub mod io;
pub mod log;
pub mod names;
pub mod records;
pub mod repair;
pub mod report;
pub mod research;
pub mod revision;
pub mod rules;
pub mod runs;
#[cfg(test)]
mod schema;
pub mod secrets;
pub mod session;
pub mod state;
pub mod table;
pub mod tasks;
pub mod text;
pub mod views;

pub mod bindings {
    wit_bindgen::generate!({ path: "../wit", world: "discussion" });
}
