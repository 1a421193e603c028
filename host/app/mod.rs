//! Work that takes several calls, and that every front does in the same way. Nothing here prints or handles signals.

pub mod dispatch;
pub mod drift;
pub mod export;
pub mod install;
pub mod lifecycle;
pub mod prepare;
pub mod publish;
pub mod recall;
pub mod report;
pub mod runs;
pub mod worktree;
