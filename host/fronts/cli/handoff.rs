//! `okstra task handoff`.

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser;

use super::arguments::Context;
use super::task_output::{Named, decided, output};
use crate::app::lifecycle::Going;
use crate::base::error::{Error, Result};
use crate::base::{signals, text};
use crate::fronts::run::handoff::show_and_send;
use crate::fronts::terminal::messages;
use crate::fronts::terminal::output::Output;
use crate::fronts::terminal::progress::Presentation;
use crate::model::lifecycle::{Focus, HandoffAction, HandoffOrder, HandoffRequest};

#[derive(Args)]
#[command(
    after_help = "It sends the verified commit and no other, never forces, and runs your pre-push hook.
Run it again after a refusal or a crash. It opens no second pull request.

Examples:
  okstra task handoff limits-api --action pr
  okstra task handoff limits-api --action push --stage 1 --stage 2"
)]
pub struct Arguments {
    #[command(flatten)]
    task: Named,
    /// Keep the branch on this machine; push it; or push it and open a pull request with gh
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(HandoffAction::WORDS))]
    action: String,
    /// The branch that the pull request is to go into; by default the one that the task started from
    #[arg(long, value_name = "BRANCH")]
    base: Option<String>,
    /// Verify these stages, with all that they depend on, and hand off only those
    #[arg(long, value_name = "N", value_delimiter = ',')]
    stage: Vec<u32>,
    /// The pull request's title; by default the task's subject
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    title: Option<String>,
    /// The pull request's body, or - for stdin; by default the evidence for each requirement
    #[arg(long, value_name = "PATH")]
    body_file: Option<PathBuf>,
    /// Refuse unless this is the verified commit. Give its whole id
    #[arg(long, value_name = "ID")]
    commit: Option<String>,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Output> {
        let request = self.request()?;
        let mut lifecycle = self.task.open(context)?;
        if !self.stage.is_empty() {
            lifecycle = lifecycle.focused(Focus::Group(self.stage));
            lifecycle.go_on(&Going::default(), &*Presentation::Live.observer(), signals::flag())?;
        }
        let order = lifecycle.prepare_handoff(&request)?;
        let can_be_seen = std::io::stdout().is_terminal() || std::io::stderr().is_terminal();
        let can_ask = !context.json && std::io::stdin().is_terminal() && can_be_seen;
        let sent = if order.action == HandoffAction::Pr && can_ask {
            show_and_send(&lifecycle, order)?
        } else {
            // The hand-off itself says what becomes of a pull request, and where there is nowhere to push.
            let push = HandoffOrder { action: HandoffAction::Push, ..order.clone() };
            if order.action != HandoffAction::Keep
                && !context.json
                && let Ok(sentences) = lifecycle.handoff_destination(&push)
            {
                messages::tell(&sentences.join(" "));
            }
            Some(lifecycle.hand_off(&order, signals::flag())?)
        };
        match sent {
            Some(sent) => Ok(decided(&sent, "The work is handed off.")),
            None => {
                let mut output = output(&lifecycle.status()?);
                output.text = format!("\nNo pull request was opened.\n\n{}", output.text);
                Ok(output)
            }
        }
    }

    fn request(&self) -> Result<HandoffRequest> {
        let action = self.action.parse()?;
        if action != HandoffAction::Pr && (self.title.is_some() || self.body_file.is_some()) {
            return Err(Error::usage("Only a pull request has a title and a body.")
                .hint("Give --action pr, or leave --title and --body-file out."));
        }
        let body = self.body_file.as_ref().map(|path| text::read_argument(path, text::LIMIT)).transpose()?;
        Ok(HandoffRequest {
            action,
            base: self.base.clone(),
            title: self.title.clone(),
            body,
            commit: self.commit.clone(),
        })
    }
}
