//! How a listing shows an error that it does not stop at.

use crate::base::error::Error;
use crate::base::text;

/// The error's hints as sentences, and apart from them the first that is a command.
pub fn advice_and_command(error: &Error) -> (String, Option<String>) {
    let command_in = |hint: &String| {
        // A hint that goes on after a command in backticks is advice.
        Some(hint[hint.find("okstra discussion ")?..].to_string()).filter(|command| !command.contains('`'))
    };
    let advice = text::join(error.hints.iter().filter(|hint| command_in(hint).is_none()), " ");
    (advice, error.hints.iter().find_map(command_in))
}
