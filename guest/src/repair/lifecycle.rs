//! What becomes of another branch's record in `lifecycle/records.jsonl`.
//!
//! Two branches that both ran a task have two analyses and two plans, which cannot be mixed. One branch's are kept.
//! The other's calls are carried over, so that the budget holds, and so is whatever its user decided about something
//! that both branches had.

use crate::base::error::Result;
use crate::lifecycle::decisions;
use crate::lifecycle::state::Lifecycle;
use crate::model::lifecycle::LifecycleEvent;
use crate::model::{Branch, Origin, RecordId};
use crate::store::log::Record;
use crate::store::merge::carry::{Fork, Judge, Ruling, conflict};
use crate::store::merge::rows::Mergeable;
use crate::store::merge::sides::Side;

impl Mergeable for LifecycleEvent {
    fn summary(&self) -> Option<String> {
        match self {
            Self::Briefed(brief) => Some(brief.subject.clone()),
            Self::Called(call) => Some(format!("{} by {}", call.duty, call.worker)),
            Self::PhaseBegun(run) => Some(run.phase.to_string()),
            Self::CommandRan(run) => Some(run.of.command.clone()),
            Self::GateRan(run) => Some(run.result.of.command.clone()),
            Self::StageDone(end) => Some(format!("commit {}", end.made.commit)),
            Self::Waived(waiver) => Some(format!("{}: {}", waiver.of, waiver.reason)),
            Self::HandedOff(handoff) => Some(format!("{} {}", handoff.action, handoff.branch)),
            Self::Selected(selection) => Some(format!("option {}", selection.number)),
            _ => None,
        }
    }
}

/// The side whose user has handed off more, then approved more plans, then the one that has come further, then ours.
pub fn kept_side(sides: &[Side<LifecycleEvent>]) -> usize {
    let preference = |side: &usize| {
        let approvals =
            sides[*side].events().filter(|event| matches!(event, LifecycleEvent::Approved(_))).count();
        let handoffs =
            sides[*side].events().filter(|event| matches!(event, LifecycleEvent::HandedOff(_))).count();
        (handoffs, approvals, sides[*side].rows.len(), sides[*side].branch == Some(Branch::Ours))
    };
    (0..sides.len()).rev().max_by_key(preference).unwrap_or(0)
}

pub struct LifecycleRecords {
    state: Lifecycle,
    records: Vec<Record<LifecycleEvent>>,
}

impl LifecycleRecords {
    pub fn new(state: Lifecycle) -> Self {
        Self { state, records: Vec::new() }
    }

    /// A decision that the rules take for a resend is the same as the kept branch's latest of its kind.
    fn ruling(&self, event: &LifecycleEvent, decided: decisions::Ruling) -> Result<Ruling<LifecycleEvent>> {
        let is_alike = |record: &&Record<LifecycleEvent>| match (&record.event, event) {
            (LifecycleEvent::Answered(one), LifecycleEvent::Answered(other)) => {
                one.question == other.question
            }
            (one, other) => std::mem::discriminant(one) == std::mem::discriminant(other),
        };
        Ok(match (decided?, self.records.iter().rfind(is_alike)) {
            (None, Some(same)) => Ruling::Duplicate(same.id),
            _ => Ruling::Carry(event.clone()),
        })
    }
}

impl Judge for LifecycleRecords {
    type Event = LifecycleEvent;

    fn evolve(&mut self, record: Record<LifecycleEvent>) {
        self.state.evolve(record.origin.clone(), record.event.clone());
        self.records.push(record);
    }

    fn remap(event: &mut LifecycleEvent, fork: &Fork) -> Result<()> {
        match event {
            LifecycleEvent::Answered(answer) => fork.remap(&mut answer.question),
            LifecycleEvent::Selected(selection) => fork.remap(&mut selection.options),
            LifecycleEvent::Approved(approval) => fork.remap(&mut approval.plan),
            LifecycleEvent::Rejected(rejection) => fork.remap(&mut rejection.plan),
            _ => Ok(()),
        }
    }

    fn judge(&self, _: &Origin, event: LifecycleEvent, _: &Fork) -> Result<Ruling<LifecycleEvent>> {
        let state = &self.state;
        let standing = |plan| state.current_plan().filter(|planned| planned.id == plan);
        let decided = match &event {
            LifecycleEvent::Called(_) => Ok(Some(event.clone())),
            LifecycleEvent::Answered(answer) => {
                decisions::answering(state, answer.question, answer.text.clone())
            }
            LifecycleEvent::Selected(selection) => {
                let is_offered = state.current_offer().is_some_and(|(id, _)| id == selection.options);
                if is_offered && state.selected.is_none_or(|number| number == selection.number) {
                    decisions::selecting(state, selection.number)
                } else {
                    Err(conflict("The kept branch has gone on with another option."))
                }
            }
            LifecycleEvent::Approved(approval) => match standing(approval.plan) {
                Some(planned) => Ok(planned.approval.is_none().then(|| event.clone())),
                None => Err(conflict("The plan that it approves no longer stands.")),
            },
            // A rejection takes an approval back, since nothing should be built that one of two users refused.
            LifecycleEvent::Rejected(rejection) => match standing(rejection.plan) {
                Some(_) => Ok(Some(event.clone())),
                None => Err(conflict("The plan that it rejects no longer stands.")),
            },
            _ => Err(conflict("The other branch's work on the task is kept.")),
        };
        self.ruling(&event, decided)
    }

    fn overruled_by(&self, event: &LifecycleEvent) -> Option<(RecordId, String)> {
        let LifecycleEvent::Rejected(rejection) = event else { return None };
        let approves_it =
            |it: &&Record<_>| matches!(&it.event, LifecycleEvent::Approved(it) if it.plan == rejection.plan);
        Some((self.records.iter().rfind(approves_it)?.id, "The other branch rejected the plan.".into()))
    }
}
