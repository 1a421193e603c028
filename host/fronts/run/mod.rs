//! `okstra run` in a terminal: it works, asks at each stop, and works on.

mod checks;
mod plan;
mod stops;

use std::io::IsTerminal;

use super::terminal::keyboard::Keyboard;
use super::terminal::screen::Screen;
use super::wording::lifecycle as wording;
use crate::app::dispatch::Observer;
use crate::app::lifecycle::Lifecycle;
use crate::base::error::{Error, Result};
use crate::base::signals;
use crate::model::lifecycle::{TaskStatus, Wait};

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

/// Returns the status at which the user left, or at which nothing is left to ask.
pub fn converse(
    lifecycle: &Lifecycle,
    mut accepts_checks: bool,
    observer: &dyn Observer,
) -> Result<TaskStatus> {
    // With `okstra run > FILE`, the prompts must still be seen.
    let screen = Screen::new(!std::io::stdout().is_terminal());
    let mut conversation = Conversation { lifecycle, screen, keyboard: Keyboard::new() };
    loop {
        let status = lifecycle.go_on(accepts_checks, observer, signals::flag())?;
        accepts_checks &= !status.checks.confirmed;
        let Some(wait) = status.waits_for else { return Ok(status) };
        match conversation.ask(wait, &status) {
            Ok(()) => {}
            Err(Pause::Leave) => return lifecycle.status(),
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
            Wait::Decision | Wait::Handoff => Err(Pause::Leave),
        }
    }

    /// Commands and their output are shown as they are, and prose is wrapped.
    fn show(&self, wait: Wait, details: &str) {
        for line in details.lines().map(|line| line.strip_prefix("  ").unwrap_or(line)) {
            if wait == Wait::Checks { self.screen.command(line) } else { self.screen.quote_indented(line) }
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
