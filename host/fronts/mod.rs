//! The ways in: the terminal, MCP and the library. A front reads what it is given, calls the layers below, and words
//! their answer.

pub mod changes;
pub mod cli;
pub mod discuss;
pub mod embed;
pub mod mcp;
pub mod wizard;
