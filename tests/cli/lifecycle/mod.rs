//! `okstra run`, from a brief to a verdict.

mod building;
mod changes;
mod cheats;
mod checks;
mod commits;
#[cfg(target_os = "linux")]
mod confinement;
mod elsewhere;
mod fixing;
mod git;
mod handoff;
mod interruptions;
mod planning;
mod resuming;
mod reviewing;
mod side_by_side;
mod staging;
mod surroundings;
mod terminal;
mod verifying;
