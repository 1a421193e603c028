//! The wizard for a person.

use super::planning::ROSTER_QUESTION;
use super::{Outcome, Reached, Wizard};
use crate::base::error::Result;
use crate::base::signals;
use crate::fronts::terminal::keyboard::Keyboard;
use crate::fronts::terminal::screen::Screen;

/// Refusals that an earlier answer caused, so that asking the last question again would not help.
const CAUSED_EARLIER: [&str; 2] = ["invalid-start", "completed"];
const CAUSED_BY_THE_ROSTER: [&str; 4] =
    ["invalid-roster", "invalid-worker", "unknown-worker", "invalid-choice"];

fn another_answer_may_mend(last_question: &str, code: &str) -> bool {
    if last_question == ROSTER_QUESTION {
        CAUSED_BY_THE_ROSTER.contains(&code)
    } else {
        !CAUSED_EARLIER.contains(&code)
    }
}

/// None when the input ends first.
pub fn ask(wizard: &Wizard) -> Result<Option<Outcome>> {
    signals::flag();
    let (screen, mut keyboard, mut answers) = (Screen::new(false), Keyboard::new(), Vec::new());
    let mut last_question = "";
    loop {
        let question = match wizard.walk(&answers) {
            Ok(Reached::Done(outcome)) => return Ok(Some(outcome)),
            Ok(Reached::Question(question, taken)) => {
                answers = taken;
                question
            }
            // A script's further lines were written for other questions, so only a person is asked again.
            Err(error) if keyboard.is_terminal() && another_answer_may_mend(last_question, &error.code) => {
                answers.pop().ok_or_else(|| error.clone())?;
                screen.trouble(&error.message);
                continue;
            }
            Err(error) => return Err(error),
        };
        last_question = question.id;
        screen.heading(question.prompt);
        question.rows().for_each(|(number, line)| screen.item(&number, &line));
        screen.faint(&question.how_to_answer());
        let Some(reply) = keyboard.read(&screen, "")? else { return Ok(None) };
        answers.push(reply);
    }
}
