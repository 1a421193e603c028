//! Turns an error of the protocol into a failure with its cause and its remedy.

use agent_client_protocol::{Error, ErrorCode};

use crate::workers::causes::Advice;
use crate::workers::{Cause, Failure};

/// `otherwise` is the cause of an error that names none.
pub fn failure(advice: &Advice, error: &Error, otherwise: Cause) -> Failure {
    let said = match &error.data {
        Some(data) => format!("{}: {}", error.message, data.as_str().map_or(data.to_string(), Into::into)),
        None => error.message.clone(),
    };
    // Agents give the code for a missing login to other errors too, so their words count first.
    let by_code = if error.code == ErrorCode::AUTH_REQUIRED { Cause::NotLoggedIn } else { otherwise };
    advice.failure_by_words(&said, by_code)
}
