//! The exports, natively callable. Each reads through the imports, asks the rules, and writes what they decide.

pub mod attempts;
pub mod briefs;
pub mod convergence;
pub mod cycles;
pub mod exports;
pub mod inputs;
pub mod links;
pub mod memory;
pub mod prepare;
pub mod publish;
pub mod repair;
pub mod replay;
pub mod views;
