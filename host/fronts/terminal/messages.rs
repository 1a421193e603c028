//! What is said on stderr, beside a command's answer.

use std::io::Write;

use crate::base::text::{self, for_terminal};
use crate::model::{Registration, RegistrationState, TaskKey};

pub fn warn(message: &str) {
    tell(&format!("warning: {message}"));
}

/// A line on stderr. Where that is full or closed the command goes on, and its exit status still tells.
pub fn tell(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", for_terminal(line));
}

/// What keeps a revision out of the Memory Book, and the command that mends it. None once it is in.
pub fn registration_trouble(task: &TaskKey, registration: &Registration) -> Option<String> {
    let revision = &registration.revision_id;
    match registration.state {
        RegistrationState::Registered => None,
        RegistrationState::Refused => Some(format!(
            "The Memory Book refused the summary of {revision}: it seems to hold a secret ({}). Edit a copy of {}, then run: {}",
            registration.secret_kinds.join(", "),
            registration.summary_path.as_deref().unwrap_or_default(),
            task.command(
                "memory-sync",
                format!("--revision {} --summary-file COPY", text::shell_word(revision))
            ),
        )),
        RegistrationState::Pending => {
            let reason = registration.reason.as_ref().map(|reason| format!(" {reason}")).unwrap_or_default();
            Some(format!(
                "{revision} is pending for the Memory Book.{reason} Retry with: {}",
                task.command("memory-sync", "")
            ))
        }
    }
}

pub fn warn_of_registrations(task: &TaskKey, registrations: &[Registration]) {
    registrations.iter().filter_map(|it| registration_trouble(task, it)).for_each(|trouble| warn(&trouble));
}
