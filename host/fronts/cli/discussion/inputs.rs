//! The verbs that record what a person or a participant says.

use clap::{ArgGroup, Subcommand};

use super::recorded_output;
use crate::base::error::Result;
use crate::client::UserReply;
use crate::fronts::cli::arguments::{Context, TaskArg, TextArg};
use crate::fronts::terminal::output::Output;

#[derive(Subcommand)]
pub enum Verb {
    /// Record the subject, and the question that the discussion must settle
    #[command(
        after_help = "Example:\n  okstra discussion confirm-subject limits --subject 'Rate limits' --question 'Which limit?'"
    )]
    ConfirmSubject {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, allow_hyphen_values = true)]
        subject: String,
        #[arg(long, allow_hyphen_values = true)]
        question: String,
    },
    /// Queue a question for the user
    #[command(
        after_help = "Example:\n  okstra discussion ask limits --text 'Per client?' --option Yes --option No"
    )]
    Ask {
        #[command(flatten)]
        task: TaskArg,
        #[command(flatten)]
        text: TextArg,
        /// leader (the default), or a worker of the run
        #[arg(long)]
        author: Option<String>,
        #[arg(long, allow_hyphen_values = true)]
        option: Vec<String>,
        /// The text of the recommended option
        #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
        recommended: Option<String>,
    },
    /// Put the user's question to one worker
    #[command(
        after_help = "Example:\n  okstra discussion address limits --to scout-analyser --text 'Who calls allow()?'"
    )]
    Address {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, value_name = "WORKER")]
        to: String,
        #[command(flatten)]
        text: TextArg,
    },
    /// Answer a question, or defer it
    #[command(
        after_help = "Example:\n  okstra discussion answer limits --question Q-0001 --text 'For each client'"
    )]
    #[command(mut_group("words", |words: ArgGroup| words.args(["defer", "option", "accept_recommendation"])))]
    Answer {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, value_name = "ID")]
        question: String,
        #[command(flatten)]
        text: TextArg,
        /// Leave it open: it stops blocking, and the revision lists it as unverified
        #[arg(long)]
        defer: bool,
        /// Choose the option with this number
        #[arg(long, value_name = "N")]
        option: Option<u32>,
        /// Take the recommended option
        #[arg(long)]
        accept_recommendation: bool,
        /// user (the default), or the worker that was asked
        #[arg(long)]
        author: Option<String>,
    },
    /// Record a decision of the user
    #[command(after_help = "Example:\n  okstra discussion decide limits --text 'No new service'")]
    Decide {
        #[command(flatten)]
        task: TaskArg,
        #[command(flatten)]
        text: TextArg,
    },
    /// Correct the user's answer or decision with a new record
    #[command(
        after_help = "Example:\n  okstra discussion supersede limits --record A-0001 --text 'For each key' --reason 'Clients share keys'"
    )]
    #[command(mut_group("words", |words: ArgGroup| words.arg("option")))]
    Supersede {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, value_name = "ID")]
        record: String,
        #[command(flatten)]
        text: TextArg,
        /// For an answer: choose its question's option with this number
        #[arg(long, value_name = "N")]
        option: Option<u32>,
        #[arg(long, allow_hyphen_values = true)]
        reason: String,
    },
    /// Add evidence or an alternative, for the next research cycle
    #[command(
        after_help = "Example:\n  okstra discussion add-material limits --kind alternative --text 'Let the gateway do it'"
    )]
    AddMaterial {
        #[command(flatten)]
        task: TaskArg,
        /// evidence or alternative
        #[arg(long)]
        kind: String,
        #[command(flatten)]
        text: TextArg,
        /// user (the default), leader, or a worker of the run
        #[arg(long)]
        author: Option<String>,
    },
    /// Settle a finding that the analysers dispute; their dissent stays in the record
    #[command(
        after_help = "Example:\n  okstra discussion settle-claim limits --claim K-0003 --as holds --reason 'I ran it'"
    )]
    SettleClaim {
        #[command(flatten)]
        task: TaskArg,
        #[arg(long, value_name = "ID")]
        claim: String,
        /// holds, does-not-hold or does-not-matter
        #[arg(long = "as", value_name = "JUDGEMENT")]
        judgement: String,
        #[arg(long, allow_hyphen_values = true)]
        reason: String,
    },
}

impl Verb {
    pub fn run(self, context: &Context) -> Result<Output> {
        let written = match self {
            Self::ConfirmSubject { task, subject, question } => {
                context.task(&task)?.confirm_subject(&subject, &question)
            }
            Self::Ask { task, text, author, option, recommended } => {
                context.task(&task)?.ask(&text.read()?, author.as_deref(), &option, recommended.as_deref())
            }
            Self::Address { task, to, text } => context.task(&task)?.address(&to, &text.read()?),
            Self::Answer { task, question, text, defer, option, accept_recommendation, author } => {
                let reply = match option {
                    Some(number) => UserReply::ChosenOption(number),
                    None if defer => UserReply::Deferred,
                    None if accept_recommendation => UserReply::AcceptedRecommendation,
                    None => UserReply::OwnWords(text.read()?),
                };
                context.task(&task)?.answer(&question, author.as_deref(), &reply)
            }
            Self::Decide { task, text } => context.task(&task)?.decide(&text.read()?),
            Self::Supersede { task, record, option: Some(number), reason, .. } => {
                context.task(&task)?.correct_answer(&record, &UserReply::ChosenOption(number), &reason)
            }
            Self::Supersede { task, record, text, option: None, reason } => {
                context.task(&task)?.supersede(&record, &text.read()?, &reason)
            }
            Self::AddMaterial { task, kind, text, author } => {
                context.task(&task)?.add_material(kind.parse()?, &text.read()?, author.as_deref())
            }
            Self::SettleClaim { task, claim, judgement, reason } => {
                context.task(&task)?.settle_claim(&claim, judgement.parse()?, &reason)
            }
        };
        Ok(recorded_output(&written?))
    }
}
