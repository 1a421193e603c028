//! The wizard for a person.

use serde_json::Value;

use super::{Reached, Wizard};
use crate::base::error::Result;
use crate::base::signals;
use crate::fronts::discuss::Stop;
use crate::fronts::discuss::keyboard::Keyboard;
use crate::fronts::discuss::screen::Screen;

/// Refusals that an earlier answer caused, so that asking the last question again would not help.
const PAST_MENDING: [&str; 2] = ["invalid-start", "completed"];

/// The prepared run; none when the input ends first.
pub fn ask(wizard: &Wizard) -> Result<Option<Value>> {
    signals::flag();
    let (screen, mut keyboard, mut answers) = (Screen::new(false), Keyboard::new(), Vec::new());
    loop {
        let step = match wizard.walk(&answers) {
            Ok(Reached::Prepared(run)) => return Ok(Some(run)),
            Ok(Reached::Question(step, taken)) => {
                answers = taken;
                step
            }
            // A script's further lines were written for other questions, so only a person is asked again.
            Err(error) if keyboard.is_terminal() && !PAST_MENDING.contains(&error.code.as_str()) => {
                answers.pop().ok_or_else(|| error.clone())?;
                screen.trouble(&error.message);
                continue;
            }
            Err(error) => return Err(error),
        };
        screen.heading(step.prompt);
        step.rows().for_each(|(number, line)| screen.item(&number, &line));
        screen.faint(&step.how_to_answer());
        match keyboard.read(&screen, "") {
            Ok(reply) => answers.push(reply),
            Err(Stop::Failed(error)) => return Err(error),
            Err(_) => return Ok(None),
        }
    }
}
