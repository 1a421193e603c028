//! Builds the draft from the records.

use std::collections::BTreeSet;

use super::requirement_text::split_verify;
use super::state::Discussion;
use super::{readiness, revision};
use crate::base::text;
use crate::engine::citation;
use crate::model::{Content, Draft, PendingFailure, Proposals, ResearchReply};

impl Draft {
    pub fn of(state: &Discussion, draft_version: String) -> Self {
        let asked: BTreeSet<_> = state.questions.iter().map(|question| text::gist(&question.text)).collect();
        let unasked = state.closes.last().into_iter().flat_map(|close| &close.unasked_questions);
        let (content, needs) = (Content::of(state), readiness::needs(state));
        Self {
            task_key: state.task.clone(),
            phase: state.phase(),

            proposals: proposals(state),
            unasked_questions: unasked
                .filter(|question| !asked.contains(&text::gist(&question.text)))
                .cloned()
                .collect(),
            pending_failures: (state.undecided_failures())
                .map(|it| PendingFailure {
                    id: it.id,
                    failure: it.body.clone(),
                    choices: state.recovery_choices(it),
                })
                .collect(),
            completion_errors: readiness::sentences(&needs),
            revisions: state.publications.iter().map(|publication| publication.body.clone()).collect(),
            confirmed_direction: state
                .confirmations
                .last()
                .map(|confirmation| confirmation.direction.clone()),
            reopened: revision::previous_revision(state).filter(|_| !state.is_completed()),
            needs,
            grounded_claims: content
                .claims
                .iter()
                .filter(|it| citation::is_grounded(&it.evidence))
                .map(|it| it.id)
                .collect(),
            risk_confirmation: risk_confirmation(&content),
            next: readiness::next(state, &draft_version),
            content,
            draft_version,
        }
    }
}

fn risk_confirmation(content: &Content) -> String {
    let disagreements = text::count(content.disagreements.len(), "disagreement");
    let unverified = text::count(content.unverified_scope.len(), "unverified point");
    format!("Shown and accepted: {disagreements} and {unverified}.")
}

fn proposals(state: &Discussion) -> Proposals {
    // The user has already accepted or dropped what was proposed before a reopening.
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
