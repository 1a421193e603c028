//! `okstra discussion VERB`.

mod check;
mod cycle;
mod export;
mod follow_ups;
mod inputs;
mod items;
mod links;
mod repair;
mod revisions;
mod tidying;
mod views;

use clap::Subcommand;
use serde::Serialize;

use super::arguments::Context;
use crate::base::error::Result;
use crate::fronts::terminal::output::Output;
use crate::model::{Header, NothingMore, StoredRecord, Written};

#[derive(Subcommand)]
pub enum Verb {
    #[command(flatten)]
    View(views::Verb),
    #[command(flatten)]
    Input(inputs::Verb),
    #[command(flatten)]
    Cycle(cycle::Verb),
    #[command(flatten)]
    Item(items::Verb),
    #[command(flatten)]
    Revision(revisions::Verb),
    #[command(flatten)]
    FollowUp(follow_ups::Verb),
    #[command(flatten)]
    Link(links::Verb),
    #[command(flatten)]
    Repair(repair::Verb),
    /// The CI gate: fail when records do not verify, or a change to a follow-up has not been reviewed
    Check(check::Arguments),
    #[command(flatten)]
    Tidy(tidying::Verb),
    #[command(flatten)]
    Export(export::Verb),
    /// Write the discussion as one self-contained HTML page, or as Markdown for a pull request
    Report(super::report::PageCommand),
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        match self {
            Self::View(verb) => verb.run(context),
            Self::Input(verb) => verb.run(context),
            Self::Cycle(verb) => verb.run(context),
            Self::Item(verb) => verb.run(context),
            Self::Revision(verb) => verb.run(context),
            Self::FollowUp(verb) => verb.run(context),
            Self::Link(verb) => verb.run(context),
            Self::Repair(verb) => verb.run(context),
            Self::Check(arguments) => arguments.run(context),
            Self::Tidy(verb) => verb.run(context),
            Self::Export(verb) => verb.run(context),
            Self::Report(page) => page.run(context),
        }
    }
}

/// What a command that records one thing says.
fn recorded<R, More>(written: &Written<R, More>, record: &Header) -> String {
    let verb = if written.created { "Recorded" } else { "Already recorded:" };
    format!("{verb} {} {}. The discussion is {}.", record.kind, record.id, written.phase)
}

fn recorded_output<E: Serialize>(written: &Written<StoredRecord<E>, NothingMore>) -> Output {
    Output::written(written, recorded(written, &written.record.header))
}
