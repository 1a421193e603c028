//! Work that takes several calls, and that every front does in the same way. Nothing here prints or handles signals.

pub mod dispatch;
pub mod drift;
pub mod export;
pub mod install;
pub mod lifecycle;
pub mod looking_back;
pub mod prepare;
pub mod publish;
pub mod recall;
pub mod report;
pub mod runs;
pub mod spec_kit;
pub mod team;
pub mod worktree;
