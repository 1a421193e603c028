//! Research and refutation: what workers are told, how their replies are judged, and what is still owed.

pub mod citation;
pub mod convergence;
pub mod instruction;
pub mod ledger;
pub mod questions;
pub mod reply;
pub mod work;
