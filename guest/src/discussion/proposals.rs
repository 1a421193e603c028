//! What the user is offered, with the accounts of what the editor dropped or forgot.

use std::collections::BTreeSet;

use super::editor::freshness;
use super::editor::sources::{self, Proposal, statement};
use super::state::Discussion;
use crate::base::text;
use crate::model::requirement_text::split_verify;
use crate::model::{
    Acceptance, Answer, AnswerConflict, DroppedProposal, Entry, ItemKind, ProposalList, Proposals,
    ProposedEntry, ProposedRequirement, ProposedWithdrawal, Provenance, Question, RecordId, Reference,
    Unaccounted, Wording,
};

/// The acceptance with which the user has gone over what is proposed now.
pub fn acceptance(state: &Discussion) -> Option<&Entry<Acceptance>> {
    let proposed_at = freshness::current_list(state).map_or(freshness::research_end(state), |list| list.seq);
    state.acceptances.last().filter(|acceptance| acceptance.seq > proposed_at)
}

/// The texts that the user has turned down since the last research.
pub fn turned_down(state: &Discussion) -> impl Iterator<Item = &str> {
    let since = freshness::research_end(state);
    let acceptances = state.acceptances.iter().filter(move |acceptance| acceptance.seq > since);
    acceptances.flat_map(|acceptance| &acceptance.dropped).map(|dropped| dropped.text.as_str())
}

/// A conflict from before a reopening stays a risk, and is not put to the user again.
pub fn conflicts(state: &Discussion) -> impl Iterator<Item = &AnswerConflict> {
    let is_new = state.lists.last().is_some_and(|list| list.seq > state.draft_start());
    sources::standing_conflicts(state).filter(move |_| is_new)
}

/// The user's answers that the editor had, and that nothing comes from. One from before a reopening was gone over for
/// that revision, and one from after the list makes it stale.
pub fn unused_answers(state: &Discussion) -> Vec<(&Entry<Question>, &Entry<Answer>)> {
    let Some(list) = freshness::current_list(state) else { return Vec::new() };
    let (given, used) = (state.draft_start()..list.seq, used(state, list));
    let is_unused = |answer: &Entry<Answer>| {
        given.contains(&answer.seq) && !used.contains(&Reference::Record(answer.id.into()))
    };
    state.standing_user_answers().filter(|(_, answer)| is_unused(answer)).collect()
}

/// The direction of the last list of this research that had one.
pub fn edited_direction(state: &Discussion) -> Option<&String> {
    let lists = state.lists.iter().rev().take_while(|list| list.seq > freshness::research_end(state));
    lists.filter_map(|list| list.reply.direction.as_ref()).next()
}

pub fn of(state: &Discussion) -> Proposals {
    let cycle = freshness::proposing_cycle(state);
    let proposals = sources::proposals(state, cycle.map(|cycle| cycle.id));
    let replies = cycle.into_iter().flat_map(|cycle| state.results_of(cycle)).map(|result| &result.reply);
    let replies: Vec<_> = replies.collect();
    let merged = state.closes.last().filter(|close| cycle.is_some() && !close.alternatives.is_empty());
    let mut seen = BTreeSet::new();
    let as_proposed = replies.iter().flat_map(|it| &it.alternatives).filter(|it| seen.insert(text::gist(it)));
    let mut shown = Proposals {
        alternatives: match merged {
            Some(close) => close.alternatives.iter().map(|it| it.text.clone()).collect(),
            None => as_proposed.cloned().collect(),
        },
        direction: replies.iter().find_map(|reply| reply.direction.clone()),
        conflicts: conflicts(state).cloned().collect(),
        editor_is_due: freshness::editor_is_due(state),
        ..Proposals::default()
    };
    let list = freshness::current_list(state);
    if let Some(list) = list {
        account_for(state, list, &proposals, &mut shown);
    }
    if acceptance(state).is_none() && !state.is_completed() {
        let offered =
            list.map_or_else(|| of_analysers(state, &proposals), |list| of_editor(state, list, &proposals));
        offer(&mut shown, offered);
        shown.withdraw = list.map(|list| withdrawals(state, list, shown.entries.len())).unwrap_or_default();
    }
    shown
}

/// Each statement once, and none that the user has added or withdrawn before.
fn of_analysers(state: &Discussion, proposals: &[Proposal]) -> Vec<(Wording, Provenance)> {
    let requirements = state.requirements.iter().map(|it| (true, statement(&it.text)));
    let mut seen: BTreeSet<_> =
        requirements.chain(state.scope.iter().map(|it| (false, statement(&it.text)))).collect();
    let is_new = |(_, it): &(u32, &Proposal)| {
        seen.insert((it.wording.kind == ItemKind::Requirement, statement(&it.wording.text)))
    };
    let offered = (1..).zip(proposals).filter(is_new).map(|(number, it)| {
        let provenance = Provenance {
            worded_by: Some(sources::writer(state, it.result).into()),
            proposed_by: vec![it.result.origin.author.clone()],
            from: vec![Reference::Proposal(number)],
        };
        (it.wording.clone(), provenance)
    });
    offered.collect()
}

/// Each statement once, and none that the draft keeps or that the user has just turned down.
fn of_editor(
    state: &Discussion,
    list: &Entry<ProposalList>,
    proposals: &[Proposal],
) -> Vec<(Wording, Provenance)> {
    let stays = |id: RecordId| !state.is_withdrawn(id) && list.reply.withdraw.iter().all(|it| it.item != id);
    let counts = |id: RecordId, seq: u32| seq > list.seq || stays(id);
    let requirements = state.requirements.iter().filter(|it| counts(it.id.into(), it.seq));
    let scope = state.scope.iter().filter(|it| counts(it.id.into(), it.seq));
    let mut seen: BTreeSet<_> = (requirements
        .map(|it| (ItemKind::Requirement, statement(&it.text), it.applies_to.clone())))
    .chain(scope.map(|it| (it.scope_kind.into(), statement(&it.text), it.applies_to.clone())))
    .map(|(kind, statement, label)| (kind, statement, label.map(|label| text::fold(label.as_str()))))
    .collect();
    let turned_down: BTreeSet<_> = turned_down(state).map(statement).collect();
    let last_gone_over = state.acceptances.last().map_or(0, |acceptance| acceptance.seq);
    let new = list.reply.items.iter().filter(|item| {
        let Wording { kind, text, applies_to, .. } = &item.wording;
        let label = applies_to.as_ref().map(|label| text::fold(label.as_str()));
        // The user may have changed their mind since they turned it down.
        let mut sources = item.from.iter().filter_map(|it| state.record(it.record()?));
        let is_turned_down =
            turned_down.contains(&statement(text)) && sources.all(|it| it.seq < last_gone_over);
        !is_turned_down && seen.insert((*kind, statement(text), label))
    });
    new.map(|item| (item.wording.clone(), sources::provenance(state, &list.origin.author, item, proposals)))
        .collect()
}

fn offer(shown: &mut Proposals, offered: Vec<(Wording, Provenance)>) {
    for (number, (wording, provenance)) in (1..).zip(offered) {
        let Wording { kind, text, verify, end_state, applies_to } = wording.clone();
        match kind {
            ItemKind::InScope => shown.in_scope.push(text),
            ItemKind::Excluded => shown.excluded.push(text),
            ItemKind::Requirement => {
                let from = provenance.from.clone();
                shown.requirements.push(ProposedRequirement { text, verify, applies_to, end_state, from });
            }
        }
        shown.entries.push(ProposedEntry { number, wording, provenance });
    }
}

fn withdrawals(state: &Discussion, list: &ProposalList, entries: usize) -> Vec<ProposedWithdrawal> {
    let mut seen = BTreeSet::new();
    let standing =
        list.reply.withdraw.iter().filter(|it| !state.is_withdrawn(it.item) && seen.insert(it.item));
    let numbered = (entries as u32 + 1..).zip(standing).map(|(number, it)| ProposedWithdrawal {
        number,
        item: it.item,
        text: split_verify(state.item_text(it.item).unwrap_or_default()).0.into(),
        reason: it.reason.clone(),
    });
    numbered.collect()
}

/// The guest does the accounts, because a model that forgets a proposal would also forget to say so.
fn account_for(
    state: &Discussion,
    list: &Entry<ProposalList>,
    proposals: &[Proposal],
    shown: &mut Proposals,
) {
    shown.edited_by = Some(list.origin.author.clone());
    shown.direction = edited_direction(state).cloned().or(shown.direction.take());
    shown.questions = list.reply.questions.clone();
    shown.stale = freshness::newest_input(state) > list.seq;
    let used = used(state, list);
    for dropped in list.reply.dropped.iter().filter(|it| !used.contains(&it.proposal)) {
        shown.dropped.extend(sources::find(proposals, dropped.proposal).map(|it| DroppedProposal {
            proposal: dropped.proposal,
            wording: it.wording.clone(),
            reason: dropped.reason.clone(),
        }));
    }
    let in_draft: BTreeSet<_> = (state.requirements.iter().map(|it| statement(&it.text)))
        .chain(state.scope.iter().map(|it| statement(&it.text)))
        .collect();
    shown.dropped.retain(|it| !in_draft.contains(&statement(&it.wording.text)));
    for (number, Proposal { wording, .. }) in (1..).zip(proposals) {
        let id = Reference::Proposal(number);
        let is_dropped = list.reply.dropped.iter().any(|it| it.proposal == id);
        if !used.contains(&id) && !is_dropped && !in_draft.contains(&statement(&wording.text)) {
            shown.unaccounted.push(Unaccounted {
                id,
                text: wording.text.clone(),
                proposal: Some(wording.clone()),
            });
        }
    }
    for (question, answer) in unused_answers(state) {
        let text = format!("{} {}", question.text, answer.text);
        shown.unaccounted.push(Unaccounted { id: Reference::Record(answer.id.into()), text, proposal: None });
    }
}

/// What this list comes from, and what the earlier ones came from that the user has gone over.
fn used(state: &Discussion, list: &Entry<ProposalList>) -> BTreeSet<Reference> {
    let was_accepted = |earlier: &Entry<ProposalList>| {
        let next = state.lists.iter().find(|next| next.seq > earlier.seq).map_or(u32::MAX, |next| next.seq);
        state.acceptances.iter().any(|acceptance| (earlier.seq..next).contains(&acceptance.seq))
    };
    let of_this_research = state.lists.iter().filter(|it| it.seq > freshness::research_end(state));
    let lists = of_this_research.filter(|it| it.id == list.id || was_accepted(it));
    lists.flat_map(|it| &it.reply.items).flat_map(|item| item.from.iter().copied()).collect()
}
