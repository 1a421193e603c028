//! Cycles of research and refutation, and direct questions, on the engine.

pub mod convergence;
pub mod cycles;
pub mod duties;
pub mod editing;
pub mod editor_instruction;
pub mod instruction;
pub mod invocations;
pub mod opening;
pub mod recovery;
pub mod research_reply;
pub mod work;
