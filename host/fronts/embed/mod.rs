//! The library's public interface: one discussion, driven by a program that runs its own workers.

mod research;
mod types;

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde_json::Value;

pub use self::types::{Draft, Duty, Failure, Job, Question, Recovery, Revision, Scope};
use crate::base::error::{Error, Result};
use crate::client::json::{self, Model};
use crate::client::project::Project;
use crate::client::task::{Access, Task};
use crate::runtime::bindings::exported::follow_ups::{FollowUp, Rewrite};
use crate::runtime::bindings::exported::inputs::Reply;
use crate::runtime::bindings::exported::revisions::Confirmation;
use crate::runtime::bindings::{Call, Discussion as Guest};
use crate::runtime::{Called, Store};

/// One discussion in a project.
///
/// It holds no state of the discussion and no lock between calls, so the `okstra` command may work on the same
/// task. A call that is sent again records nothing twice. Every write stays below the project's `.okstra/`:
/// the user's configuration, run index and Memory Book are not touched.
///
/// A refusal is an [`Error`] with the code that the matching command gives.
///
/// ```
/// use okstra::{Discussion, Scope};
///
/// let project = tempfile::tempdir()?;
/// std::fs::write(project.path().join("limits.toml"), "requests = 100\n")?;
///
/// let discussion = Discussion::open(project.path(), "limits")?;
/// discussion.start("Limit how often a client may call the API", &["mine"])?;
/// discussion.confirm_subject("Rate limits", "Which limit?")?;
/// // A real worker would pass `job.instruction` to a model.
/// discussion.research(|_job| {
///     Ok(r#"{"findings": [{"summary": "One setting holds the limit",
///         "evidence": [{"path": "limits.toml", "line": 1, "quote": "requests = 100"}]}]}"#.into())
/// })?;
/// discussion.add_requirement("Allow 60 requests a minute", Some("the 61st gets 429"), Some("api"))?;
/// discussion.add_scope(Scope::InScope, "The public API")?;
/// discussion.add_scope(Scope::Excluded, "Billing")?;
///
/// // Show `draft.text` to the user, and confirm only on their word.
/// let draft = discussion.draft()?;
/// let revision = discussion.confirm(&draft.version, "A token bucket", "I accept the risks shown")?;
/// let brief = std::fs::read_to_string(discussion.write_brief("api")?)?;
/// assert!(brief.contains(&revision.digest));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Discussion {
    task: Task,
    time: Option<SystemTime>,
    user_name: Option<String>,
}

impl fmt::Debug for Discussion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Discussion").field("key", &self.task.key).finish_non_exhaustive()
    }
}

impl Discussion {
    /// Finds a task, or names a new one, in the project at `project_root`. It writes nothing.
    ///
    /// `task` is `project:group:task`, `group:task` or `task`.
    pub fn open(project_root: impl AsRef<Path>, task: &str) -> Result<Self> {
        let task = Project::find(Some(project_root.as_ref()))?.task_or_new(task)?;
        Ok(Self { task, time: None, user_name: None })
    }

    /// The task's full key, `project:group:task`.
    pub fn key(&self) -> &str {
        &self.task.key
    }

    /// Sets the time that the next calls record, to the second. With `None`, the default, they read the clock.
    pub fn set_time(&mut self, time: Option<SystemTime>) {
        self.time = time;
    }

    /// Sets the name that the user's next records carry. The default is `None`.
    pub fn set_user_name(&mut self, name: Option<&str>) {
        self.user_name = name.map(String::from);
    }

    /// Records what the discussion is about, and the question that it must settle.
    pub fn confirm_subject(&self, subject: &str, question: &str) -> Result<()> {
        self.record(|guest, store, call| guest.inputs().call_confirm_subject(store, call, subject, question))
            .map(drop)
    }

    /// Records the user's own words as the answer to a [`Question`].
    pub fn answer(&self, question_id: &str, text: &str) -> Result<()> {
        let reply = Reply::OwnWords(text.into());
        self.record(|guest, store, call| guest.inputs().call_answer(store, call, question_id, None, &reply))
            .map(drop)
    }

    /// Records a decision of the user's, and returns its id.
    pub fn decide(&self, text: &str) -> Result<String> {
        self.record(|guest, store, call| guest.inputs().call_decide(store, call, text))
    }

    /// Adds a requirement, and returns its id.
    ///
    /// `verify` says how it is observed. `follow_up` is the label of the one follow-up that it applies to; without
    /// one it applies to all.
    pub fn add_requirement(
        &self,
        text: &str,
        verify: Option<&str>,
        follow_up: Option<&str>,
    ) -> Result<String> {
        self.record(|guest, store, call| {
            guest.inputs().call_add_requirement(store, call, text, verify, follow_up)
        })
    }

    /// Adds a scope entry, and returns its id. A complete draft has one on each side.
    pub fn add_scope(&self, scope: Scope, text: &str) -> Result<String> {
        let kind = match scope {
            Scope::InScope => "in-scope",
            Scope::Excluded => "excluded",
        };
        self.record(|guest, store, call| guest.inputs().call_add_scope(store, call, kind, text))
    }

    /// Takes a requirement or a scope entry out of the draft.
    pub fn withdraw(&self, item_id: &str, reason: &str) -> Result<()> {
        self.record(|guest, store, call| guest.inputs().call_withdraw(store, call, item_id, reason)).map(drop)
    }

    /// Reads the draft as it is now.
    pub fn draft(&self) -> Result<Draft> {
        Ok(Draft::of(&self.task.draft()?))
    }

    /// Publishes the draft that the user saw and confirmed, with their direction and their words on its risks.
    ///
    /// It is refused with `stale-draft` when a record has come since `draft_version`, and with `incomplete` while
    /// [`Draft::completion_errors`] has an entry.
    pub fn confirm(&self, draft_version: &str, direction: &str, risk_confirmation: &str) -> Result<Revision> {
        let confirmation = Confirmation {
            draft_version: draft_version.into(),
            direction: direction.into(),
            risk_confirmation: risk_confirmation.into(),
            channel: "command".into(),
        };
        let published = self.call(self.task.write(), |guest, store, call| {
            guest.revisions().call_confirm_completion(store, call, &confirmation)
        })?;
        Ok(Revision {
            id: published.text("revisionId").into(),
            digest: published.text("contentDigest").into(),
            path: self.task.project.root.join(published.text("path")),
        })
    }

    /// Starts a new draft from the latest revision.
    pub fn reopen(&self, reason: &str) -> Result<()> {
        self.record(|guest, store, call| guest.revisions().call_reopen(store, call, None, reason)).map(drop)
    }

    /// Writes a follow-up's brief, pinned to the latest revision, and returns its absolute path.
    ///
    /// A follow-up that is pinned to an earlier revision is refused with `pinned`.
    pub fn write_brief(&self, follow_up: &str) -> Result<PathBuf> {
        let follow_up = FollowUp { label: follow_up.into(), target: None, project: None };
        let rewrite = Rewrite { end_states: Vec::new(), replace: false };
        let written = self.call(self.task.write_brief(&follow_up)?, |guest, store, call| {
            guest.follow_ups().call_write_brief(store, call, &follow_up, None, &rewrite)
        })?;
        Ok(self.task.project.root.join(written.text("briefPath")))
    }

    /// Calls an export that records one thing, and returns the record's id.
    fn record(&self, export: impl FnOnce(&Guest, &mut Store, &Call) -> Called<String>) -> Result<String> {
        Ok(self.call(self.task.write(), export)?["record"].text("id").into())
    }

    fn call(
        &self,
        access: Access<'_>,
        export: impl FnOnce(&Guest, &mut Store, &Call) -> Called<String>,
    ) -> Result<Value> {
        let time = self.time.map(jiff::Timestamp::try_from).transpose();
        let time = time.map_err(|cause| Error::usage(format!("That time cannot be recorded: {cause}.")))?;
        json::parse(&access.call(|guest, store, call| {
            let now = time.map_or(call.now.clone(), |time| format!("{time:.0}"));
            export(guest, store, &Call { now, user_name: self.user_name.clone(), ..call.clone() })
        })?)
    }
}
