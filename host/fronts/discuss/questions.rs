//! One question at a time.

use super::typed::first_word;
use super::{Facilitator, Flow, not_a_choice};
use crate::base::error::Error;
use crate::base::text;
use crate::client::{UserReply, Work};
use crate::model::{Exchange, RecordId, Recorded, USER};

const CORRECTION: &str = "Corrected during the discussion";

fn worded_as(options: &[String], typed: &str) -> Option<u32> {
    (1..).zip(options).find_map(|(number, option)| (option.trim() == typed).then_some(number))
}

/// What a typed reply to a question means, whether it is the first answer or a correction.
fn reply_to(question: &Exchange, typed: String) -> Flow<UserReply> {
    let options = &question.options;
    Ok(match typed.trim_end_matches('.').parse::<u32>() {
        _ if typed.is_empty() && question.recommended.is_some() => UserReply::AcceptedRecommendation,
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
    })
}

impl Facilitator {
    fn show_question(&self, question: &Exchange) {
        self.screen.quote(&question.text);
        for (number, option) in (1..).zip(&question.options) {
            self.screen.item(&format!("  {number}."), &format!("{option}{}", question.mark_of(option)));
        }
        if !question.split.is_empty() {
            self.screen.say("The analysers recommend different options, so Enter takes none of them.");
        }
    }

    fn show_recorded(&self, reply: &UserReply, recorded: &Recorded) {
        let (id, words) =
            (recorded.record.header.id, recorded.record.event.answer_text().unwrap_or_default());
        self.screen.faint(&match reply {
            UserReply::Deferred => "Left unanswered. The revision will list it as a risk.".into(),
            UserReply::AcceptedRecommendation => format!("You took the recommendation ({id}): {words}"),
            UserReply::ChosenOption(_) => format!("Your answer ({id}): {words}"),
            UserReply::OwnWords(_) => format!("Your answer, in your own words ({id}): {words}"),
        });
    }

    /// `typed` is the id of an answer, of its question or of a decision, and may go on with the new reply.
    pub(super) fn correct(&mut self, typed: &str) -> Flow {
        let (id, new) = first_word(typed);
        let unknown = || {
            Error::new(
                "unknown-record",
                "Name one of your answers or decisions, as in /correct A-0001. /draft lists them.",
            )
        };
        let named = id.parse::<RecordId>().map_err(|_| unknown())?;
        let is_named = |it: &&Exchange| {
            named == it.id.into() || it.answer.as_ref().is_some_and(|answer| named == answer.id.into())
        };
        let question = self.draft.content.questions.iter().filter(|it| it.to == USER).find(is_named).cloned();
        if question.is_none() && self.draft.content.decisions.iter().all(|it| named != it.id.into()) {
            return Err(unknown().into());
        }
        let mut new = new.to_string();
        if new.is_empty() {
            self.screen.heading(&format!("Change {named}"));
            question.as_ref().inspect(|question| self.show_question(question));
            new = self.prompt(if question.is_some() {
                "A number or your own words · Enter: leave it"
            } else {
                "The new text · Enter: leave it"
            })?;
        }
        if new.is_empty() {
            return Ok(());
        }
        let Some(question) = question else {
            let corrected = self.task.supersede(id, &new, CORRECTION)?.record.header.id;
            self.screen.faint(&format!("{corrected} takes the place of {named}."));
            return Ok(());
        };
        let reply = reply_to(&question, new)?;
        let recorded = match &question.answer {
            Some(old) => self.task.correct_answer(&old.id.to_string(), &reply, CORRECTION)?,
            None => self.task.answer(&question.id.to_string(), None, &reply)?,
        };
        self.show_recorded(&reply, &recorded);
        Ok(())
    }

    pub(super) fn ask(&mut self, question: &Exchange) -> Flow {
        let remaining = self.draft.content.open_user_questions().count();
        if !std::mem::replace(&mut self.shown_findings, true) && !self.draft.content.claims.is_empty() {
            self.screen.faint("/findings shows what the research found.");
        }
        let place = if remaining == 1 { "the last one".into() } else { format!("{remaining} remain") };
        self.screen.heading(&format!("Question {} ({place})", question.id));
        self.show_question(question);
        let choices = match (question.options.is_empty(), &question.recommended) {
            (_, Some(_)) => "A number or your own words · Enter: the recommended one · /defer · /ask",
            (false, None) => "A number or your own words · Enter: defer it · /ask",
            (true, None) => "Your answer · Enter: defer it · /ask",
        };
        let reply = reply_to(question, self.prompt(choices)?)?;
        self.show_recorded(&reply, &self.task.answer(&question.id.to_string(), None, &reply)?);
        let unasked = self.draft.unasked_questions.len();
        if remaining == 1 && unasked > 0 {
            self.screen.faint(&format!(
                "{} did not fit in. /more lists them.",
                text::count(unasked, "further question")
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
