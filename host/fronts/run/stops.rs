//! The stops that take one reply.

use super::{Conversation, Pause, Turn};
use crate::app::lifecycle::Flags;
use crate::base::error::Error;
use crate::client::Rewrite;
use crate::model::LinkState;
use crate::model::lifecycle::{ResolveChoice, TaskStatus};

impl Conversation<'_> {
    pub(super) fn answer(&mut self, status: &TaskStatus) -> Turn {
        let open = status.next_question.as_ref().ok_or(Pause::Leave)?;
        let options = &open.question.options;
        let reply =
            self.text(if options.is_empty() { "Your answer" } else { "A number, or your own answer" })?;
        let chosen = reply.parse::<usize>().ok().and_then(|number| options.get(number.checked_sub(1)?));
        Ok(self.lifecycle.answer(&open.id.to_string(), chosen.unwrap_or(&reply)).map(drop)?)
    }

    pub(super) fn selection(&mut self, status: &TaskStatus) -> Turn {
        let reply = self.text("The number of an option · o: ask for other options")?;
        if ["o", "other"].contains(&reply.to_lowercase().as_str()) {
            let wish = self.text("What is wrong with these, or what do you have in mind?")?;
            return Ok(self.lifecycle.resolve(ResolveChoice::Retry, Some(&wish), None).map(drop)?);
        }
        let number = reply
            .parse()
            .map_err(|_| Error::usage(format!("Type a number from 1 to {}.", status.options.len())))?;
        Ok(self.lifecycle.select(number).map(drop)?)
    }

    pub(super) fn recovery(&mut self) -> Turn {
        let flags = match self.choose(&[
            ("retry", "try again"),
            ("workers", "name other analysers"),
            ("editor", "name another editor"),
            ("builder", "name another executor to build the stages"),
        ])? {
            "retry" => return Ok(self.lifecycle.resolve(ResolveChoice::Retry, None, None).map(drop)?),
            "editor" => Flags { editor: Some(self.text("The editor, as NAME[:MODEL]")?), ..Flags::default() },
            "builder" => {
                Flags { executor: Some(self.text("The executor, as NAME[:MODEL]")?), ..Flags::default() }
            }
            _ => {
                let typed = self.text("All the analysers, each as NAME[:MODEL]")?.replace(',', " ");
                Flags { workers: typed.split_whitespace().map(String::from).collect(), ..Flags::default() }
            }
        };
        Ok(self.lifecycle.adjust(&flags).map(drop)?)
    }

    pub(super) fn impact_review(&mut self, status: &TaskStatus) -> Turn {
        let standing = status
            .impact
            .as_ref()
            .filter(|it| it.state == LinkState::NeedsImpactReview)
            .ok_or(Pause::Leave)?;
        let (label, step) =
            standing.follow_up.as_ref().zip(standing.next_steps.first()).ok_or(Pause::Leave)?;
        let choice =
            self.choose(&[("adopt", "adopt the newer revision"), ("keep", "keep the brief as it is")])?;
        let (discussion, which) = self.lifecycle.follow_up_in(&step.task, label)?;
        Ok(discussion.apply(&which, choice.parse().map_err(Error::from)?, &Rewrite::PLAIN).map(drop)?)
    }

    pub(super) fn budget(&mut self, status: &TaskStatus) -> Turn {
        let reply = self.text(&format!("A higher limit, such as {}", status.expected_calls))?;
        let most = reply
            .parse()
            .map_err(|_| Error::usage("Type the number of calls that the task may make in all."))?;
        Ok(self.lifecycle.adjust(&Flags { max_calls: Some(most), ..Flags::default() }).map(drop)?)
    }
}
