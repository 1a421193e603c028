//! One question at a time.

use serde_json::Value;

use super::{Facilitator, Step, not_a_choice};
use crate::base::error::Error;
use crate::base::text;
use crate::client::json::Model;
use crate::client::task::call;
use crate::runtime::bindings::exported::inputs::Reply;

fn worded_as(options: &[&str], typed: &str) -> Option<u32> {
    (1..).zip(options).find_map(|(number, option)| (option.trim() == typed).then_some(number))
}

impl Facilitator {
    pub(super) fn ask(&mut self, question: &Value) -> Step {
        let remaining = self
            .draft
            .list("questions")
            .iter()
            .filter(|it| it["to"] == "user" && it["state"] == "open")
            .count();
        if !std::mem::replace(&mut self.shown_findings, true) && !self.draft.list("claims").is_empty() {
            self.screen.faint("/findings shows what the research found.");
        }
        let place = if remaining == 1 { "the last one".into() } else { format!("{remaining} remain") };
        self.screen.heading(&format!("Question {} ({place})", question.text("id")));
        self.screen.quote(question.text("text"));
        let (options, recommended) = (question.texts("options"), question.maybe("recommended"));
        for (number, option) in (1..).zip(&options) {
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
            _ if typed.is_empty() && recommended.is_some() => Reply::AcceptedRecommendation,
            _ if typed.is_empty() || typed.eq_ignore_ascii_case("/defer") => Reply::Deferred,
            Ok(number)
                if (1..=options.len()).contains(&(number as usize))
                    && let Some(other) = worded_as(&options, &typed)
                    && other != number =>
            {
                let message = format!(
                    "{typed} is both an option's number and the words of option {other}. Type {number}. or {other}. with the dot."
                );
                return Err(Error::new("ambiguous", message).into());
            }
            // Any other number is an answer of its own, such as 60.
            Ok(number) if (1..=options.len()).contains(&(number as usize)) => Reply::ChosenOption(number),
            _ => Reply::OwnWords(typed),
        };
        let answered =
            call!(self.task.write_as_user(), inputs.call_answer(question.text("id"), None, &reply))?;
        let (id, words) = (answered["record"].text("id"), answered["record"].text("text"));
        self.screen.faint(&match reply {
            Reply::Deferred => "Deferred. The revision will list it as unverified.".into(),
            Reply::AcceptedRecommendation => format!("Recorded {id}, an accepted recommendation: {words}"),
            Reply::ChosenOption(_) => format!("Recorded {id}: {words}"),
            Reply::OwnWords(_) => format!("Recorded {id}."),
        });
        let unasked = self.draft.list("unaskedQuestions").len();
        if remaining == 1 && unasked > 0 {
            self.screen.faint(&format!(
                "The workers had {} more. /more lists them.",
                text::count(unasked, "question")
            ));
        }
        Ok(())
    }

    pub(super) fn hear_participant(&mut self, question: &Value) -> Step {
        self.screen.heading(&format!("Asking {}", question.text("to")));
        self.dispatch(|dispatcher| dispatcher.run_owed(false))?;
        let collected = call!(self.task.write(), research.call_collect_answer(question.text("id")))?;
        collected["record"].maybe("text").inspect(|answer| self.screen.quote(answer));
        Ok(())
    }

    pub(super) fn more_questions(&self, number: &str) -> Step {
        let unasked = self.draft.list("unaskedQuestions");
        if number.is_empty() {
            self.screen.heading(if unasked.is_empty() {
                "The workers had no further question"
            } else {
                "Not asked; /more N takes one"
            });
            (1..).zip(unasked).for_each(|(number, question)| {
                self.screen.item(&format!("{number}."), question.text("text"))
            });
            return Ok(());
        }
        let chosen = number.parse::<usize>().ok().and_then(|number| unasked.get(number.checked_sub(1)?));
        let question = chosen.ok_or_else(|| not_a_choice(number))?;
        let options: Vec<_> = question.texts("options").into_iter().map(String::from).collect();
        Ok(call!(
            self.task.write(),
            inputs.call_ask(question.text("text"), None, &options, question.maybe("recommended"))
        )
        .map(drop)?)
    }
}
