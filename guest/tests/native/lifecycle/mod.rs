//! A task's way from its brief to its hand-off, under a host that the tests play.

mod analysis;
mod approval;
mod audit;
mod budget;
mod building;
mod checks;
mod choosing;
mod driver;
mod faults;
mod gates;
mod log;
mod merges;
mod planning;
mod recovery;
mod replies;
mod revisions;
mod routing;
mod script;
mod simulation;
mod validity;
mod verdicts;
mod workshop;
