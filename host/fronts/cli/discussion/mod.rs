//! `okstra discussion VERB`.

mod cycle;
mod export;
mod follow_ups;
mod inputs;
mod links;
mod repair;
mod revisions;
mod views;

use clap::Subcommand;
use serde_json::Value;

pub(super) use self::links::headline;
use super::arguments::Context;
use super::output::Output;
use crate::base::error::Result;
use crate::client::json::Model;

#[derive(Subcommand)]
pub enum Verb {
    #[command(flatten)]
    View(views::Verb),
    #[command(flatten)]
    Input(inputs::Verb),
    #[command(flatten)]
    Cycle(cycle::Verb),
    #[command(flatten)]
    Revision(revisions::Verb),
    #[command(flatten)]
    FollowUp(follow_ups::Verb),
    #[command(flatten)]
    Link(links::Verb),
    #[command(flatten)]
    Repair(repair::Verb),
    #[command(flatten)]
    Export(export::Verb),
    /// Write the discussion as one self-contained HTML page
    Report(super::report::Page),
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        match self {
            Self::View(verb) => verb.run(context),
            Self::Input(verb) => verb.run(context),
            Self::Cycle(verb) => verb.run(context),
            Self::Revision(verb) => verb.run(context),
            Self::FollowUp(verb) => verb.run(context),
            Self::Link(verb) => verb.run(context),
            Self::Repair(verb) => verb.run(context),
            Self::Export(verb) => verb.run(context),
            Self::Report(page) => page.run(context),
        }
    }
}

/// What a command that records one thing says.
fn recorded(written: &Value) -> String {
    let (record, verb) =
        (&written["record"], if written.is("created") { "Recorded" } else { "Already recorded:" });
    format!(
        "{verb} {} {}. The discussion is {}.",
        record.text("kind"),
        record.text("id"),
        written.text("phase")
    )
}
