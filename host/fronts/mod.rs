//! The ways in: the terminal, MCP and the library. A front reads what it is given, calls the layers below, and words
//! their answer.

pub mod cli;
mod discuss;
pub mod embed;
mod mcp;
mod run;
mod terminal;
mod wizard;
mod wording;
