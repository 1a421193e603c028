//! `okstra run` in a terminal: it works, asks at each stop, and works on.

mod checks;
mod decision;
pub mod handoff;
mod plan;
mod stops;

use std::io::IsTerminal;

use super::terminal::keyboard::Keyboard;
use super::terminal::screen::Screen;
use super::wording::building::is_output;
use super::wording::lifecycle as wording;
use crate::app::dispatch::Observer;
use crate::app::lifecycle::{Going, Lifecycle};
use crate::base::error::{Error, Result};
use crate::base::signals;
use crate::model::lifecycle::{Scope, TaskStatus, Wait};

struct Conversation<'a> {
    lifecycle: &'a Lifecycle<'a>,
    screen: Screen,
    keyboard: Keyboard,
}

/// Why a turn records nothing.
enum Pause {
    /// The user leaves. The task waits as it is.
    Leave,
    Failed(Error),
}

impl From<Error> for Pause {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

type Turn<T = ()> = Result<T, Pause>;

/// Where a task stands when a command has done its work.
pub enum Ending {
    /// Nobody was there to be asked.
    Unasked(TaskStatus),
    /// Nothing is left to ask.
    Reached(TaskStatus),
    /// The user has left at a stop.
    Left(TaskStatus),
}

/// The verdict on somebody else's branch is an answer, and no question.
fn is_a_review(status: &TaskStatus) -> bool {
    status.verdict.is_some() && status.verification.as_ref().is_some_and(|it| it.scope == Scope::Review)
}

pub fn converse(lifecycle: &Lifecycle, mut going: Going, observer: &dyn Observer) -> Result<Ending> {
    // With `okstra run > FILE`, the prompts must still be seen.
    let screen = Screen::new(!std::io::stdout().is_terminal());
    let mut conversation = Conversation { lifecycle, screen, keyboard: Keyboard::new() };
    loop {
        let status = lifecycle.go_on(&going, observer, signals::flag())?;
        going.accepts_checks &= !status.checks.confirmed;
        let Some(wait) = status.waits_for.filter(|_| !is_a_review(&status)) else {
            return Ok(Ending::Reached(status));
        };
        match conversation.ask(wait, &status) {
            // Nothing follows a hand-off. After a group's, the other stages are for another command.
            Ok(()) if wait == Wait::Handoff => return lifecycle.status().map(Ending::Reached),
            Ok(()) => {}
            Err(Pause::Leave) => return lifecycle.status().map(Ending::Left),
            // A refusal, such as of a misspelt worker, is no reason to end the conversation.
            Err(Pause::Failed(error)) if matches!(error.exit_status(), 1 | 2) => {
                conversation.screen.trouble(&error.message);
                error.hints.iter().for_each(|hint| conversation.screen.command(hint));
            }
            Err(Pause::Failed(error)) => return Err(error),
        }
    }
}

impl Conversation<'_> {
    fn ask(&mut self, wait: Wait, status: &TaskStatus) -> Turn {
        if wait != Wait::Approval {
            self.screen.heading(&status.workflow.next_recommended_phase.rationale);
            self.show(wait, &wording::details(status));
        }
        match wait {
            Wait::Checks => self.checks(status),
            Wait::Answer => self.answer(status),
            Wait::Selection => self.selection(status),
            Wait::Approval => self.approval(status),
            Wait::Recovery => self.recovery(),
            Wait::ImpactReview => self.impact_review(status),
            Wait::Budget => self.budget(status),
            Wait::Decision => self.decision(status),
            Wait::Handoff => handoff::ask(self, status),
        }
    }

    /// Commands and their output are shown as they are, and prose is wrapped.
    fn show(&self, wait: Wait, details: &str) {
        for line in details.lines().map(|line| line.strip_prefix("  ").unwrap_or(line)) {
            if line.is_empty() {
                self.screen.gap();
            } else if wait == Wait::Checks || is_output(line) {
                self.screen.command(line);
            } else {
                self.screen.quote_indented(line);
            }
        }
    }

    fn prompt(&mut self, choices: &str) -> Turn<String> {
        self.screen.faint(&format!("{choices} · /leave"));
        self.read("")
    }

    fn read(&mut self, to_edit: &str) -> Turn<String> {
        let reply = self.keyboard.read(&self.screen, to_edit)?.ok_or(Pause::Leave)?;
        let leaves = ["/leave", "/quit", "/exit"].contains(&reply.to_lowercase().as_str());
        if leaves { Err(Pause::Leave) } else { Ok(reply) }
    }

    /// Asks until the reply is one of the choices. Each is its word, whose first letter will do, and what it does.
    /// Enter chooses nothing, since a key that was pressed while the workers ran must not count as consent.
    fn choose(&mut self, choices: &[(&'static str, &str)]) -> Turn<&'static str> {
        let listed: Vec<_> =
            choices.iter().map(|(word, meaning)| format!("{}: {meaning}", &word[..1])).collect();
        loop {
            let reply = self.prompt(&listed.join(" · "))?.to_lowercase();
            if let Some((word, _)) = choices.iter().find(|(word, _)| reply == **word || reply == word[..1]) {
                return Ok(word);
            }
        }
    }

    fn optional_text(&mut self, asking_for: &str) -> Turn<Option<String>> {
        Ok(Some(self.prompt(asking_for)?).filter(|reply| !reply.is_empty()))
    }

    /// Asks until there is a text.
    fn text(&mut self, asking_for: &str) -> Turn<String> {
        loop {
            let reply = self.prompt(asking_for)?;
            if !reply.is_empty() {
                return Ok(reply);
            }
        }
    }
}
