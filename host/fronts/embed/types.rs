//! What crosses the public interface. Every type can grow without breaking its users.

use std::path::PathBuf;

use crate::base::text;
use crate::fronts::wording::proposals;
use crate::model::{Exchange, PendingFailure, ShownDraft, Versioned};

/// One reply that a worker owes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Job {
    /// The worker's name, as it was given to [`start`](super::Discussion::start).
    pub worker: String,
    /// The worker's id in the records, such as `mine-analyser`. It tells two workers of one name apart.
    pub worker_id: String,
    /// What is asked for.
    pub duty: Duty,
    /// The whole prompt. It ends with the form that the reply must have.
    pub instruction: String,
}

/// What a [`Job`] asks of a worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Duty {
    /// Findings with evidence, as JSON.
    Research,
    /// A verdict on each finding of the other workers, as JSON.
    Verify,
    /// An answer to the user's question, as text.
    Question,
    /// For the editor alone: which findings, questions and alternatives are the same, as JSON.
    Merge,
    /// For the editor alone: one list of requirements and scope, as JSON.
    Draft,
}

/// What the user says of a claim that the workers dispute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Judgement {
    /// It is true.
    Holds,
    /// It is false.
    DoesNotHold,
    /// Nothing depends on it.
    DoesNotMatter,
}

/// The side of the scope that an entry is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// The work covers it.
    InScope,
    /// The work leaves it alone.
    Excluded,
}

/// The user's choice after a [`Failure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Recovery {
    /// Ask the same worker again.
    Retry,
    /// Give the cycle up, and name the new workers with [`start`](super::Discussion::start).
    Replace,
    /// Go on without the worker.
    Reduce,
}

/// Where a discussion stands, and what a revision would hold if the user confirmed now.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Draft {
    /// Changes with every record. A confirmation names the version that the user saw.
    pub version: String,
    /// Such as `awaiting-user` or `completed`.
    pub phase: String,
    /// The draft as Markdown, for the user to read.
    pub text: String,
    /// The questions that wait for the user's answer, in order.
    pub questions: Vec<Question>,
    /// The failures that wait for the user's choice.
    pub failures: Vec<Failure>,
    /// What keeps the draft from being confirmed.
    pub completion_errors: Vec<String>,
    /// What is proposed, numbered as [`accept`](super::Discussion::accept) counts, with what the editor dropped or
    /// forgot and why it failed. Show it to the user.
    pub proposed: String,
    /// What the user should know, such as that a start input looks like a path and names no file.
    pub warnings: Vec<String>,
    /// The whole read model, with claims and proposals, as `okstra discussion draft --json` prints it.
    pub json: String,
}

/// A question for the user.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Question {
    /// Such as `Q-0001`.
    pub id: String,
    /// The question.
    pub text: String,
    /// Answers that its author suggests.
    pub options: Vec<String>,
    /// The answer that its author recommends.
    pub recommended: Option<String>,
}

/// A worker that gave no usable reply.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// Such as `X-0001`.
    pub id: String,
    /// The worker's id in the records.
    pub worker_id: String,
    /// What went wrong.
    pub reason: String,
}

/// A published revision. It never changes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Revision {
    /// Such as `shop:main:limits/revision-001`.
    pub id: String,
    /// `sha256:` and the hex digest of the file.
    pub digest: String,
    /// The file, as an absolute path.
    pub path: PathBuf,
}

impl Draft {
    pub(super) fn of(shown: &ShownDraft) -> Self {
        let question = |it: &Exchange| Question {
            id: it.id.to_string(),
            text: it.text.clone(),
            options: it.options.clone(),
            recommended: it.recommended.clone(),
        };
        let failure = |it: &PendingFailure| Failure {
            id: it.id.to_string(),
            worker_id: it.failure.worker.clone(),
            reason: it.failure.reason.clone(),
        };
        let draft = &shown.draft;
        let failures =
            draft.editor.iter().flat_map(|editor| &editor.failures).map(|it| proposals::editor_failure(it));
        Self {
            version: draft.draft_version.clone(),
            phase: draft.phase.to_string(),
            text: shown.text.clone(),
            questions: draft.content.open_user_questions().map(question).collect(),
            failures: draft.pending_failures.iter().map(failure).collect(),
            completion_errors: draft.completion_errors.clone(),
            proposed: text::join(failures.chain([proposals::listing(&draft.proposals)]), "\n\n"),
            warnings: draft.content.start_inputs.iter().filter_map(|start| start.warning()).collect(),
            json: serde_json::json!(Versioned::new(shown)).to_string(),
        }
    }
}
