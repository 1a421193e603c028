//! `okstra run`, from a brief to a verdict.

mod building;
mod changes;
mod cheats;
mod checks;
#[cfg(target_os = "linux")]
mod confinement;
mod elsewhere;
mod fixing;
mod git;
mod planning;
mod resuming;
mod reviewing;
mod terminal;
mod verifying;
