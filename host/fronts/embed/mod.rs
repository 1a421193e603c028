//! The library's public interface: one discussion, driven by a program that runs its own workers.

mod research;
mod types;

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::base::error::{Error, Result};
use crate::client::project::Project;
use crate::client::task::{Signature, Task};
use crate::client::{Confirmation, FollowUp, Rewrite, UserReply};
use crate::model::{self, Channel, NewRevision, Phase, Recorded, ScopeKind};

pub use self::types::{Draft, Duty, Failure, Job, Judgement, Question, Recovery, Revision, Scope};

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
    key: String,
    time: Option<SystemTime>,
    user_name: Option<String>,
}

impl fmt::Debug for Discussion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Discussion").field("key", &self.key).finish_non_exhaustive()
    }
}

impl Discussion {
    /// Finds a task, or names a new one, in the project at `project_root`. It writes nothing.
    ///
    /// `task` is `project:group:task`, `group:task` or `task`.
    pub fn open(project_root: impl AsRef<Path>, task: &str) -> Result<Self> {
        let task = Project::find(Some(project_root.as_ref()))?.task_or_new(task)?;
        Ok(Self { key: task.key.to_string(), task, time: None, user_name: None })
    }

    /// The task's full key, `project:group:task`.
    pub fn key(&self) -> &str {
        &self.key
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
        self.signed()?.confirm_subject(subject, question).map(drop)
    }

    /// Records the user's own words as the answer to a [`Question`].
    pub fn answer(&self, question_id: &str, text: &str) -> Result<()> {
        self.signed()?.answer(question_id, None, &UserReply::OwnWords(text.into())).map(drop)
    }

    /// Records a decision of the user's, and returns its id.
    pub fn decide(&self, text: &str) -> Result<String> {
        self.signed()?.decide(text).map(id_of)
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
        self.signed()?.add_requirement(text, verify, follow_up).map(id_of)
    }

    /// Adds a scope entry, and returns its id. A complete draft has one on each side.
    pub fn add_scope(&self, scope: Scope, text: &str) -> Result<String> {
        let kind = match scope {
            Scope::InScope => ScopeKind::InScope,
            Scope::Excluded => ScopeKind::Excluded,
        };
        self.signed()?.add_scope(kind, text).map(id_of)
    }

    /// Takes a requirement or a scope entry out of the draft.
    pub fn withdraw(&self, item_id: &str, reason: &str) -> Result<()> {
        self.signed()?.withdraw(item_id, reason).map(drop)
    }

    /// Takes what is [`proposed`](Draft::proposed) into the draft, less the entries with the `dropped` numbers.
    ///
    /// It is refused with `stale-draft` when a record has come since `draft_version`, as the numbers may then differ.
    pub fn accept(&self, draft_version: &str, dropped: &[u32]) -> Result<()> {
        self.signed()?.accept(Some(draft_version), dropped, &[]).map(drop)
    }

    /// Records the user's word on a disputed claim, such as `K-0003`. It is then no longer listed as a risk.
    pub fn settle_claim(&self, claim_id: &str, judgement: Judgement, reason: &str) -> Result<()> {
        let judgement = match judgement {
            Judgement::Holds => model::Judgement::Holds,
            Judgement::DoesNotHold => model::Judgement::DoesNotHold,
            Judgement::DoesNotMatter => model::Judgement::DoesNotMatter,
        };
        self.signed()?.settle_claim(claim_id, judgement, reason).map(drop)
    }

    /// Reads the draft as it is now.
    pub fn draft(&self) -> Result<Draft> {
        Ok(Draft::of(&self.task.draft()?))
    }

    /// Publishes the draft that the user saw and confirmed, with their direction and their words on its risks.
    ///
    /// It also stores the run's final report. It is refused with `stale-draft` when a record has come since
    /// `draft_version`, and with `incomplete` while [`Draft::completion_errors`] has an entry.
    pub fn confirm(&self, draft_version: &str, direction: &str, risk_confirmation: &str) -> Result<Revision> {
        let confirmation = Confirmation {
            draft_version: draft_version.into(),
            direction: direction.into(),
            risk_confirmation: risk_confirmation.into(),
            channel: Channel::Command,
        };
        let task = self.signed()?;
        let published = task.confirm_completion(&confirmation)?;
        if published.phase == Phase::Completed {
            // The revision is published, so this must not fail the call. `okstra validate-run` names a missing report.
            let _ = task.finalize_report();
        }
        let NewRevision { revision_id, content_digest, path } = published.more;
        Ok(Revision { id: revision_id, digest: content_digest, path: task.project.root.join(path) })
    }

    /// Starts a new draft from the latest revision.
    pub fn reopen(&self, reason: &str) -> Result<()> {
        self.signed()?.reopen(None, reason).map(drop)
    }

    /// Writes a follow-up's brief, pinned to the latest revision, and returns its absolute path.
    ///
    /// A follow-up that is pinned to an earlier revision is refused with `pinned`.
    pub fn write_brief(&self, follow_up: &str) -> Result<PathBuf> {
        let written = self.signed()?.write_brief(&FollowUp::labelled(follow_up), None, &Rewrite::PLAIN)?;
        Ok(self.task.project.root.join(written.more.brief_path))
    }

    /// The task, with the time and the name that its next records carry.
    fn signed(&self) -> Result<Task> {
        let time = self.time.map(jiff::Timestamp::try_from).transpose();
        let time = time.map_err(|cause| Error::usage(format!("That time cannot be recorded: {cause}.")))?;
        Ok(self.task.clone().signed(Signature { time, user_name: self.user_name.clone() }))
    }
}

fn id_of(recorded: Recorded) -> String {
    recorded.record.header.id.to_string()
}
