//! Works out the cause of a failure, and its remedy, from the agent's error message.

use super::cutting::one_line;
use super::{Cause, Failure};

/// These phrases are tried before the HTTP status, which can mislead: Google answers a bad key with 400.
const PHRASES_BY_CAUSE: [(Cause, &[&str]); 6] = [
    (
        Cause::NotLoggedIn,
        &[
            "not logged in",
            "/login",
            "api key not valid",
            "sign in again",
            "refresh token",
            "incorrect api key",
            "invalid api key",
            "invalid x-api-key",
            "api key is missing",
        ],
    ),
    (Cause::RateLimit, &["rate limit", "usage limit", "hit your limit", "quota exceeded", "credit balance"]),
    (Cause::ServerError, &["high demand", "overloaded", "at capacity"]),
    (
        Cause::Unreachable,
        &[
            "connection refused",
            "connection failed",
            "fetch failed",
            "unable to connect",
            "could not connect",
            "connection error",
            "error sending request",
        ],
    ),
    (Cause::Rejected, &["model not found", "does not support tools", "try pulling it"]),
    (Cause::EmptyReply, &["empty response"]),
];

pub fn of_message(message: &str) -> Option<Cause> {
    let message = message.to_lowercase();
    let told =
        PHRASES_BY_CAUSE.iter().find(|(_, phrases)| phrases.iter().any(|phrase| message.contains(phrase)));
    // Ollama puts the name in between, as in "model 'qwen3' not found".
    let lacks_the_model =
        || message.split_once("model '").is_some_and(|(_, rest)| rest.contains("' not found"));
    let by_words = told.map(|(cause, _)| *cause).or_else(|| lacks_the_model().then_some(Cause::Rejected));
    by_words.or_else(|| of_status(status_in(&message)?))
}

/// Whether these are the words in which one of the sandboxes refuses a write.
pub fn tells_of_a_refused_write(message: &str) -> bool {
    let message = message.to_lowercase();
    ["read-only file system", "permission denied", "operation not permitted"]
        .iter()
        .any(|it| message.contains(it))
}

/// The words that agents put before an HTTP status.
const STATUS_LABELS: [&str; 7] =
    ["status", "code", "statuscode", "http", "error", "unauthorized", "forbidden"];

/// Finds an HTTP status. It must follow a label, so that a port or a line number is not taken for one.
pub fn status_in(message: &str) -> Option<i32> {
    let words: Vec<_> =
        message.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let labelled = words.windows(2).filter(|pair| STATUS_LABELS.contains(&pair[0]));
    labelled.filter_map(|pair| pair[1].parse().ok()).find(|status| (400..600).contains(status))
}

pub fn of_status(status: i32) -> Option<Cause> {
    match status {
        401 | 403 => Some(Cause::NotLoggedIn),
        402 | 429 => Some(Cause::RateLimit),
        408 | 500..600 => Some(Cause::ServerError),
        400..500 => Some(Cause::Rejected),
        _ => None,
    }
}

/// The remedies that differ from one agent to another.
#[derive(Clone)]
pub struct Advice {
    pub worker: String,
    pub on_login: String,
    /// For an agent of the protocol that fails before it has a session, where that needs other advice.
    pub on_start: Option<String>,
    pub otherwise: String,
}

impl Advice {
    pub fn while_starting(&self) -> Self {
        Self { otherwise: self.on_start.clone().unwrap_or_else(|| self.otherwise.clone()), ..self.clone() }
    }

    /// The cause is the one that the agent's words name, or else `otherwise`.
    pub fn failure_by_words(&self, said: &str, otherwise: Cause) -> Failure {
        self.failure(of_message(said).unwrap_or(otherwise), said)
    }

    pub fn failure(&self, cause: Cause, said: &str) -> Failure {
        let name = &self.worker;
        let (what, remedy) = match cause {
            Cause::NotLoggedIn => ("is not logged in, or its key was refused", self.on_login.clone()),
            Cause::RateLimit => {
                ("hit a rate limit", "Wait for the limit to reset and retry, or replace the worker.".into())
            }
            Cause::ServerError => {
                ("got a server error", "Retry in a few minutes, or replace the worker.".into())
            }
            Cause::Unreachable => (
                "could not reach its model",
                "Check the network and any proxy, or start the server of a local model, then retry.".into(),
            ),
            Cause::Rejected => (
                "had its request rejected",
                format!(
                    "Check the model's name and your access to it, or choose another with `{name}:MODEL`."
                ),
            ),
            Cause::EmptyReply => return Failure::empty_reply(),
            Cause::Incompatible => {
                ("does not speak version 1 of the Agent Client Protocol", self.otherwise.clone())
            }
            Cause::Exit
            | Cause::NotInstalled
            | Cause::Misconfigured
            | Cause::CannotStart
            | Cause::Timeout
            | Cause::TooLarge
            | Cause::DiskFull
            | Cause::ChangedFiles
            | Cause::Cancelled => ("failed", self.otherwise.clone()),
        };
        Failure::new(cause, format!("`{name}` {what}. {}", one_line(said, 600)).trim_end(), remedy)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_agents_way_to_name_a_status_is_read_and_a_port_is_not() {
        for (said, cause) in [
            ("Internal error: Unauthorized (401) from http://localhost:500/v1", Some(Cause::NotLoggedIn)),
            (
                "Authentication failed with provider at http://localhost/v1 (HTTP 401).",
                Some(Cause::NotLoggedIn),
            ),
            ("Failed to get response; retried 5 times Last error: 500 scripted", Some(Cause::ServerError)),
            (
                "Could not connect to local model provider at http://localhost:429/v1.",
                Some(Cause::Unreachable),
            ),
            ("Internal error: model 'qwen3' not found", Some(Cause::Rejected)),
            ("error at http://localhost:500/v1, line 404", None),
        ] {
            assert_eq!(of_message(said), cause, "{said}");
        }
    }
}
