//! The wizard for a person.

use super::{Reached, Wizard};
use crate::app::prepare::Prepared;
use crate::base::error::Result;
use crate::base::signals;
use crate::fronts::terminal::keyboard::Keyboard;
use crate::fronts::terminal::screen::Screen;

/// Refusals that an earlier answer caused, so that asking the last question again would not help.
const CAUSED_EARLIER: [&str; 2] = ["invalid-start", "completed"];

/// The prepared run; none when the input ends first.
pub fn ask(wizard: &Wizard) -> Result<Option<Prepared>> {
    signals::flag();
    let (screen, mut keyboard, mut answers) = (Screen::new(false), Keyboard::new(), Vec::new());
    loop {
        let question = match wizard.walk(&answers) {
            Ok(Reached::Prepared(run)) => return Ok(Some(run)),
            Ok(Reached::Question(question, taken)) => {
                answers = taken;
                question
            }
            // A script's further lines were written for other questions, so only a person is asked again.
            Err(error) if keyboard.is_terminal() && !CAUSED_EARLIER.contains(&error.code.as_str()) => {
                answers.pop().ok_or_else(|| error.clone())?;
                screen.trouble(&error.message);
                continue;
            }
            Err(error) => return Err(error),
        };
        screen.heading(question.prompt);
        question.rows().for_each(|(number, line)| screen.item(&number, &line));
        screen.faint(&question.how_to_answer());
        let Some(reply) = keyboard.read(&screen, "")? else { return Ok(None) };
        answers.push(reply);
    }
}
