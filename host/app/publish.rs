//! Publishes a revision, and then registers it in the Memory Book.

use std::path::PathBuf;

use serde_json::Value;

use crate::base::error::Result;
use crate::base::text;
use crate::client::json::Model;
use crate::client::task::{Task, call};
use crate::runtime::bindings::exported::revisions::Confirmation;

pub fn confirm(task: &Task, confirmation: &Confirmation, okstra_cli: Option<PathBuf>) -> Result<Value> {
    let mut published = call!(task.write_as_user(), revisions.call_confirm_completion(confirmation))?;
    published["memoryRegistration"] = register_pending(task, okstra_cli);
    Ok(published)
}

/// DS-45: whatever goes wrong here is a warning, and leaves the registration pending.
pub fn register_pending(task: &Task, okstra_cli: Option<PathBuf>) -> Value {
    match call!(task.write().with_memory_tool(okstra_cli), revisions.call_sync_memory(None, None)) {
        Ok(mut synced) => {
            let registrations = synced.list("memoryRegistration").iter();
            registrations
                .filter_map(|registration| registration_trouble(task, registration))
                .for_each(text::warn);
            synced["memoryRegistration"].take()
        }
        Err(error) => {
            text::warn(format!("The Memory Book was not updated. {error}"));
            Value::Array(Vec::new())
        }
    }
}

pub fn registration_trouble(task: &Task, registration: &Value) -> Option<String> {
    let revision = registration.text("revisionId");
    match registration.text("state") {
        "registered" => None,
        "refused" => Some(format!(
            "The Memory Book refused the summary of {revision}: it seems to hold a secret ({}). Edit a copy of {}, then run: {}",
            registration.texts("secretKinds").join(", "),
            registration.text("summaryPath"),
            task.command(
                "memory-sync",
                &format!("--revision {} --summary-file COPY", text::shell_word(revision))
            ),
        )),
        _ => {
            let reason = registration.maybe("reason").map(|reason| format!(" {reason}")).unwrap_or_default();
            Some(format!(
                "{revision} is pending for the Memory Book.{reason} Retry with: {}",
                task.command("memory-sync", "")
            ))
        }
    }
}
