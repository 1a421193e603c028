//! The real binary, driven as a user or a lead would drive it.

mod briefs;
mod changes;
mod confinement;
mod discuss;
mod editor;
mod failures;
#[cfg(target_os = "linux")]
mod faults;
mod flags;
mod guarantees;
mod help;
mod inputs;
mod install;
mod limits;
mod manager;
mod model_written;
mod prepare;
mod records;
mod registration;
mod repair;
mod report;
mod research;
mod review;
mod revisions;
#[cfg(target_os = "linux")]
mod runs;
mod sandbox;
mod store;
mod support;
mod tutorial;
mod wizard;
