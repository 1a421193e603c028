//! `okstra run`, from a brief to an approved plan.

mod changes;
mod checks;
mod elsewhere;
mod git;
mod planning;
mod resuming;
mod terminal;
