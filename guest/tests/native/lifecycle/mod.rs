//! A task's way from its brief to an approved plan, under a host that the tests play.

mod analysis;
mod approval;
mod budget;
mod checks;
mod choosing;
mod driver;
mod faults;
mod log;
mod merges;
mod planning;
mod recovery;
mod replies;
mod revisions;
mod routing;
mod script;
mod validity;
