//! One question at a time.

use super::{Facilitator, Flow, not_a_choice};
use crate::base::error::Error;
use crate::base::text;
use crate::client::{UserReply, Work};
use crate::model::Exchange;

fn worded_as(options: &[String], typed: &str) -> Option<u32> {
    (1..).zip(options).find_map(|(number, option)| (option.trim() == typed).then_some(number))
}

impl Facilitator {
    pub(super) fn ask(&mut self, question: &Exchange) -> Flow {
        let remaining = self.draft.content.open_user_questions().count();
        if !std::mem::replace(&mut self.shown_findings, true) && !self.draft.content.claims.is_empty() {
            self.screen.faint("/findings shows what the research found.");
        }
        let place = if remaining == 1 { "the last one".into() } else { format!("{remaining} remain") };
        self.screen.heading(&format!("Question {} ({place})", question.id));
        self.screen.quote(&question.text);
        let (options, recommended) = (&question.options, question.recommended.as_ref());
        for (number, option) in (1..).zip(options) {
            let mark = if recommended == Some(option) { " (recommended)" } else { "" };
            self.screen.item(&format!("  {number}."), &format!("{option}{mark}"));
        }
        let choices = match (options.is_empty(), recommended) {
            (_, Some(_)) => "A number or your own words · Enter: the recommended one · /defer · /ask",
            (false, None) => "A number or your own words · Enter: defer it · /ask",
            (true, None) => "Your answer · Enter: defer it · /ask",
        };
        let typed = self.prompt(choices)?;
        let reply = match typed.trim_end_matches('.').parse::<u32>() {
            _ if typed.is_empty() && recommended.is_some() => UserReply::AcceptedRecommendation,
            _ if typed.is_empty() || typed.eq_ignore_ascii_case("/defer") => UserReply::Deferred,
            Ok(number)
                if (1..=options.len()).contains(&(number as usize))
                    && let Some(other) = worded_as(options, &typed)
                    && other != number =>
            {
                let message = format!(
                    "{typed} is both an option's number and the words of option {other}. Type {number}. or {other}. with the dot."
                );
                return Err(Error::new("ambiguous", message).into());
            }
            // Any other number is an answer of its own, such as 60.
            Ok(number) if (1..=options.len()).contains(&(number as usize)) => UserReply::ChosenOption(number),
            _ => UserReply::OwnWords(typed),
        };
        let answered = self.task.answer(&question.id.to_string(), None, &reply)?.record;
        let (id, words) = (answered.header.id, answered.event.answer_text().unwrap_or_default());
        self.screen.faint(&match reply {
            UserReply::Deferred => "Deferred. The revision will list it as unverified.".into(),
            UserReply::AcceptedRecommendation => {
                format!("Recorded {id}, an accepted recommendation: {words}")
            }
            UserReply::ChosenOption(_) => format!("Recorded {id}: {words}"),
            UserReply::OwnWords(_) => format!("Recorded {id}."),
        });
        let unasked = self.draft.unasked_questions.len();
        if remaining == 1 && unasked > 0 {
            self.screen.faint(&format!(
                "The workers had {} more. /more lists them.",
                text::count(unasked, "question")
            ));
        }
        Ok(())
    }

    pub(super) fn hear_participant(&mut self, question: &Exchange) -> Flow {
        self.screen.heading(&format!("Asking {}", question.to));
        self.dispatch(|dispatcher| dispatcher.run_owed(Work::Cycle))?;
        let collected = self.task.collect_answer(&question.id.to_string())?;
        collected.record.event.answer_text().inspect(|answer| self.screen.quote(answer));
        Ok(())
    }

    pub(super) fn more_questions(&self, number: &str) -> Flow {
        let unasked = &self.draft.unasked_questions;
        if number.is_empty() {
            self.screen.heading(if unasked.is_empty() {
                "The workers had no further question"
            } else {
                "Not asked; /more N takes one"
            });
            (1..)
                .zip(unasked)
                .for_each(|(number, question)| self.screen.item(&format!("{number}."), &question.text));
            return Ok(());
        }
        let chosen = number.parse::<usize>().ok().and_then(|number| unasked.get(number.checked_sub(1)?));
        let question = chosen.ok_or_else(|| not_a_choice(number))?;
        Ok(self
            .task
            .ask(&question.text, None, &question.options, question.recommended.as_deref())
            .map(drop)?)
    }
}
