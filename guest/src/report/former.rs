//! The records that no longer count. A report keeps their words, so that a mention of one still leads somewhere.

use std::collections::{BTreeMap, BTreeSet};

use crate::discussion::state::Discussion;
use crate::model::{Basis, Content, FormerRecord, RecordId};

pub fn records(state: &Discussion, content: &Content) -> Vec<FormerRecord> {
    let items = state.withdrawals.iter().map(|it| FormerRecord {
        id: it.item,
        text: state.item_text(it.item).unwrap_or_default().into(),
        fate: format!("Withdrawn: {}", it.reason),
    });
    let decisions = state.decisions.iter().filter_map(|successor| {
        let former = state.decisions.by_id(successor.supersedes?)?;
        let fate = replaced(successor.id.into(), &successor.reason);
        Some(FormerRecord { id: former.id.into(), text: former.text.clone(), fate })
    });
    let standing: BTreeSet<_> = content.claims.iter().map(|claim| claim.id).collect();
    let claims =
        state.claims.iter().filter(|claim| !standing.contains(&claim.id)).map(|claim| FormerRecord {
            id: claim.id.into(),
            text: claim.summary.clone(),
            fate: format!("This claim was {}. Later research made it again.", claim.classification),
        });
    items.chain(answers(state)).chain(decisions).chain(claims).collect()
}

/// Corrected answers, and deferrals of questions that were answered after all.
fn answers(state: &Discussion) -> impl Iterator<Item = FormerRecord> {
    let mut latest = BTreeMap::new();
    state.answers.iter().filter_map(move |successor| {
        let former = latest.insert(successor.question, successor)?;
        let question = state.questions.by_id(former.question)?;
        let said = if former.basis == Basis::Deferred { "Deferred." } else { &former.text };
        Some(FormerRecord {
            id: former.id.into(),
            text: format!("{}\n{said}", question.text),
            fate: replaced(successor.id.into(), &successor.reason),
        })
    })
}

fn replaced(successor: RecordId, reason: &Option<String>) -> String {
    match reason {
        Some(reason) => format!("Replaced by {successor}: {reason}"),
        None => format!("Replaced by {successor}."),
    }
}
