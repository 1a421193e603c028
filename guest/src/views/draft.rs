//! The draft: what a revision would hold if the user confirmed now, and what is still in the way.

use std::collections::BTreeSet;

use crate::names::{Name, TaskKey};
use crate::records::*;
use crate::revision::{self, Content, PreviousRevision};
use crate::rules::completion::{self, DIRECTION_PLACEHOLDER, RISKS_PLACEHOLDER};
use crate::rules::cycle;
use crate::state::{Discussion, Phase};
use crate::text;

data! {
    pub struct Draft {
        pub task_key: TaskKey,
        pub phase: Phase,
        pub draft_version: String,
        #[serde(flatten)]
        pub content: Content,
        pub proposals: Proposals,
        pub unasked_questions: Vec<ProposedQuestion>,
        pub pending_failures: Vec<PendingFailure>,
        pub completion_errors: Vec<String>,
        pub revisions: Vec<Publication>,
        /// The direction that the user confirmed last.
        pub confirmed_direction: Option<String>,
        pub reopened: Option<PreviousRevision>,
        pub next: String,
    }

    /// What the last cycle's workers proposed, less what the user has already added or withdrawn.
    #[derive(Default)]
    pub struct Proposals {
        pub requirements: Vec<ProposedRequirement>,
        pub in_scope: Vec<String>,
        pub excluded: Vec<String>,
        pub alternatives: Vec<String>,
        pub direction: Option<String>,
    }

    pub struct PendingFailure {
        pub id: crate::ids::FailureId,
        #[serde(flatten)]
        pub failure: Failure,
        pub choices: Vec<Choice>,
    }
}

impl Draft {
    pub fn of(state: &Discussion, draft_version: String) -> Self {
        let asked: BTreeSet<_> = state.questions.iter().map(|question| text::gist(&question.text)).collect();
        let unasked = state.closes.last().into_iter().flat_map(|close| &close.unasked_questions);
        Self {
            task_key: state.task.clone(),
            phase: state.phase(),
            content: Content::of(state),
            proposals: proposals(state),
            unasked_questions: unasked
                .filter(|question| !asked.contains(&text::gist(&question.text)))
                .cloned()
                .collect(),
            pending_failures: (state.undecided_failures())
                .map(|it| PendingFailure {
                    id: it.id,
                    failure: it.body.clone(),
                    choices: cycle::choices(state, it),
                })
                .collect(),
            completion_errors: completion::errors(state),
            revisions: state.publications.iter().map(|publication| publication.body.clone()).collect(),
            confirmed_direction: state
                .confirmations
                .last()
                .map(|confirmation| confirmation.direction.clone()),
            reopened: revision::previous_revision(state).filter(|_| !state.is_completed()),
            next: next_command(state, &draft_version),
            draft_version,
        }
    }
}

fn proposals(state: &Discussion) -> Proposals {
    // What was proposed before a reopening has had its answer.
    let Some(cycle) = state.last_closed_cycle().filter(|cycle| cycle.seq > state.draft_start()) else {
        return Proposals::default();
    };
    let results = state.results_of(cycle);
    let replies = || results.iter().map(|result| &result.reply);
    let statement = |text: &str| text::gist(split_verify(text).0);
    let mut requirements: BTreeSet<_> = state.requirements.iter().map(|it| statement(&it.text)).collect();
    let mut scope: BTreeSet<_> = state.scope.iter().map(|it| text::gist(&it.text)).collect();
    let unseen = |seen: &mut BTreeSet<String>, list: fn(&ResearchReply) -> &Vec<String>| {
        replies().flat_map(list).filter(|text| seen.insert(text::gist(text))).cloned().collect()
    };
    Proposals {
        requirements: (replies().flat_map(|reply| &reply.requirements))
            .filter(|proposed| requirements.insert(statement(&proposed.text)))
            .cloned()
            .collect(),
        in_scope: unseen(&mut scope, |reply| &reply.in_scope),
        excluded: unseen(&mut scope, |reply| &reply.excluded),
        alternatives: unseen(&mut BTreeSet::new(), |reply| &reply.alternatives),
        direction: replies().find_map(|reply| reply.direction.clone()),
    }
}

/// The command that moves the discussion on.
pub fn next_command(state: &Discussion, draft_version: &str) -> String {
    let task = &state.task;
    let lacks_scope = |kind| !state.standing_scope().any(|entry| entry.scope_kind == kind);
    match (state.phase(), state.undecided_failures().next(), state.user_questions().next()) {
        (Phase::Completed, ..) => task.command("links", ""),
        (Phase::Framing, ..) => task.command("confirm-subject", "--subject 'SUBJECT' --question 'QUESTION'"),
        (_, Some(failure), _) => task.command("recover", format!("--failure {} --choice retry", failure.id)),
        (Phase::AwaitingNewRun, ..) => task.command("research", "--worker SPEC"),
        (Phase::AwaitingUser, _, Some(question)) => {
            let reply = if question.options.is_empty() { "--text 'ANSWER'" } else { "--option NUMBER" };
            task.command("answer", format!("--question {} {reply}", question.id))
        }
        (Phase::Researching | Phase::AwaitingParticipant, ..) => task.command("research", ""),
        _ if state.closes.is_empty() => task.command("research", ""),
        _ if state.standing_requirements().next().is_none() => task.command("add-requirement", "--text 'REQUIREMENT'"),
        _ if lacks_scope(ScopeKind::InScope) => task.command("add-scope", "--kind in-scope --text 'WHAT IS IN'"),
        _ if lacks_scope(ScopeKind::Excluded) => task.command("add-scope", "--kind excluded --text 'WHAT IS OUT'"),
        _ => task.command(
            "confirm-completion",
            format!("--draft-version {draft_version} --direction '{DIRECTION_PLACEHOLDER}' --risk-confirmation '{RISKS_PLACEHOLDER}'"),
        ),
    }
}

pub fn label_suffix(label: Option<&Name>) -> String {
    label.map(|label| format!(" (for {label})")).unwrap_or_default()
}
