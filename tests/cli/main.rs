//! The real binary, driven as a user or a lead would drive it.

mod acp;
mod briefs;
mod builders;
mod changes;
mod confinement;
mod discuss;
mod editor;
mod eventful;
mod evidence;
mod failures;
#[cfg(target_os = "linux")]
mod faults;
mod flags;
mod guarantees;
mod help;
mod inputs;
mod install;
mod lifecycle;
mod limits;
mod looking_back;
mod manager;
mod memory_book;
mod model_written;
mod panes;
mod planners;
mod prepare;
mod records;
mod registration;
mod repair;
mod repair_reports;
mod report;
mod repositories;
mod research;
mod review;
mod revisions;
#[cfg(target_os = "linux")]
mod runs;
mod sandbox;
mod start_inputs;
mod status;
mod store;
mod support;
mod tidying;
mod tutorial;
mod wizard;
