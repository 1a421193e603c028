//! What becomes of another branch's record in `records.jsonl`. Where a command has a rule for it, that rule decides.

use crate::base::error::Result;
use crate::base::text::{self, same};
use crate::discussion::inputs::{items, statements};
use crate::discussion::outcome::Outcome;
use crate::discussion::research::recovery;
use crate::discussion::state::Discussion;
use crate::model::{
    Answer, Basis, Claim, ClaimRuling, Close, CycleId, Decision, Event, Failure, Origin, QuestionState,
    RecordId, Reference, Reopen, Requirement, ScopeEntry, Subject, USER, Withdrawal,
};
use crate::store::log::Record;
use crate::store::merge::carry::{Fork, Judge, Ruling, conflict};
use crate::store::merge::rows::Mergeable;

impl Mergeable for Event {
    fn confirms(&self) -> Option<&str> {
        if let Self::Confirmed(confirmation) = self { Some(&confirmation.draft_version) } else { None }
    }
}

pub struct Records {
    pub state: Discussion,
    /// The author and the time of the records that the repair itself adds.
    pub origin: Origin,
}

type Judged = Result<Ruling<Event>>;

fn by_rule(outcome: Outcome) -> Judged {
    Ok(match outcome {
        Outcome::Append { event, .. } => Ruling::Carry(event),
        Outcome::Resent(id) => Ruling::Duplicate(id),
    })
}

fn once(stored: Option<impl Into<RecordId>>, event: Event) -> Judged {
    by_rule(Outcome::once(stored, USER, event))
}

fn argument(text: &str) -> String {
    text::shell_word(&text::one_line(text))
}

impl Judge for Records {
    type Event = Event;

    fn evolve(&mut self, record: Record<Event>) {
        self.state.evolve(record);
    }

    fn remap(event: &mut Event, fork: &Fork) -> Result<()> {
        match event {
            Event::Answered(answer) => {
                fork.remap(&mut answer.question)?;
                answer.supersedes.iter_mut().try_for_each(|id| fork.remap(id))
            }
            Event::Decided(decision) => decision.supersedes.iter_mut().try_for_each(|id| fork.remap(id)),
            Event::CycleOpened(cycle) => {
                // Research still holds where one of its inputs was lost. That input then counts as not researched.
                cycle.inputs = cycle.inputs.iter().filter_map(|id| fork.new_id(*id).ok()).collect();
                cycle.carried.retain_mut(|id| fork.remap(id).is_ok());
                Ok(())
            }
            Event::Researched(result) => fork.remap(&mut result.cycle),
            Event::Failed(failure) => {
                failure.cycle.iter_mut().try_for_each(|id| fork.remap(id))?;
                failure.question.iter_mut().try_for_each(|id| fork.remap(id))
            }
            Event::Recovered(recovery) => fork.remap(&mut recovery.failure),
            Event::Claimed(Claim { cycle, .. }) | Event::CycleClosed(Close { cycle, .. }) => {
                fork.remap(cycle)
            }
            Event::Withdrawn(withdrawal) => fork.new_id(withdrawal.item).map(|item| withdrawal.item = item),
            Event::RequirementAdded(Requirement { provenance, .. })
            | Event::ScopeAdded(ScopeEntry { provenance, .. }) => {
                // An item that comes from an answer which was lost may contradict the answer that was kept.
                for reference in &mut provenance.from {
                    if let Reference::Record(id) = reference {
                        *id = fork.new_id(*id)?;
                    }
                }
                Ok(())
            }
            Event::Ruled(ruling) => fork.remap(&mut ruling.claim),
            Event::Started(_)
            | Event::SubjectConfirmed(_)
            | Event::Asked(_)
            | Event::MaterialAdded(_)
            | Event::Proposed(_)
            | Event::EditorFailed(_)
            | Event::Accepted(_)
            | Event::Confirmed(_)
            | Event::Published(_)
            | Event::Reopened(_) => Ok(()),
        }
    }

    fn judge(&self, origin: &Origin, event: Event, fork: &Fork) -> Judged {
        let state = &self.state;
        match event {
            Event::Started(start) => by_rule(statements::start(state, start)),
            Event::SubjectConfirmed(subject) => self.subject(subject, fork),
            Event::Asked(new) => {
                let stored = state.questions.iter().find(|stored| {
                    fork.is_unseen(stored.seq)
                        && same(&stored.text, &new.text)
                        && stored.addressee == new.addressee
                });
                once(stored.map(|stored| stored.id), Event::Asked(new))
            }
            Event::Answered(answer) => self.answer(answer),
            Event::Decided(Decision { text, supersedes: Some(old), reason }) => {
                by_rule(statements::supersede(state, old.into(), text, reason.unwrap_or_default())?)
            }
            Event::Decided(decision) => by_rule(statements::decide(state, decision.text)?),
            Event::MaterialAdded(it) => {
                by_rule(statements::add_material(state, &origin.author, it.material_kind, it.text)?)
            }
            Event::CycleOpened(_) => Ok(Ruling::Carry(event)),
            Event::Researched(ref result) => {
                self.require_owed(result.cycle, &origin.author).map(|()| Ruling::Carry(event))
            }
            Event::Failed(failure) => self.failure(failure),
            Event::Recovered(it) => by_rule(recovery::choose(state, it.failure, it.choice)?),
            Event::Claimed(Claim { cycle, .. }) | Event::CycleClosed(Close { cycle, .. }) => {
                self.require_unclosed(cycle).map(|()| Ruling::Carry(event))
            }
            Event::RequirementAdded(_) | Event::ScopeAdded(_) => once(items::twin(state, &event, &[]), event),
            Event::Proposed(_) | Event::EditorFailed(_) => {
                Err(conflict("The editor saw only that branch's records."))
            }
            Event::Accepted(_) => {
                Err(conflict("It was about that branch's list. Its items are judged one by one."))
            }
            Event::Ruled(ruling) => self.ruling(ruling, fork),
            Event::Withdrawn(withdrawal) => self.withdrawal(withdrawal, fork),
            Event::Confirmed(_) => {
                Err(conflict("A confirmation holds only for the draft that the user saw."))
            }
            Event::Published(_) => {
                Err(conflict("A revision holds only for the records that it was built from."))
            }
            Event::Reopened(reopen) => self.reopening(reopen, fork),
        }
    }

    fn prelude(&self, event: &Event) -> Option<(Origin, Event)> {
        let latest = self.state.publications.last()?;
        (self.state.is_completed() && !matches!(event, Event::Reopened(_))).then(|| {
            let reason = "A merge brought records from another branch.".into();
            (self.origin.clone(), Event::Reopened(Reopen { revision_id: latest.revision_id.clone(), reason }))
        })
    }

    fn overruled_by(&self, event: &Event) -> Option<(RecordId, String)> {
        match event {
            Event::CycleOpened(_) => {
                let reason = "It is given up, because only the last cycle of a log can go on.";
                Some((self.state.open_cycle()?.id.into(), reason.into()))
            }
            _ => None,
        }
    }

    fn undoing(&self, id: RecordId) -> Option<String> {
        let state = &self.state;
        if state.item_text(id).is_some() && !state.is_withdrawn(id) {
            Some(state.task.command("withdraw", format!("--item {id} --reason 'WHY'")))
        } else if state.stands(id) {
            Some(state.task.command("supersede", format!("--record {id} --text 'WHAT HOLDS' --reason 'WHY'")))
        } else {
            None
        }
    }
}

impl Records {
    fn subject(&self, new: Subject, fork: &Fork) -> Judged {
        let flags = format!("--subject {} --question {}", argument(&new.subject), argument(&new.question));
        let rival = self.state.subjects.last().filter(|current| fork.is_unseen(current.seq));
        match (statements::confirm_subject(&self.state, new.subject, new.question)?, rival) {
            (Outcome::Append { .. }, Some(rival)) if !fork.is_on_both_sides(rival.id.into()) => {
                Err(conflict(format!("The kept side confirmed another subject, {}.", rival.id))
                    .hint(self.state.task.command("confirm-subject", flags)))
            }
            (outcome, _) => by_rule(outcome),
        }
    }

    fn answer(&self, new: Answer) -> Judged {
        match self.state.answer_to(new.question) {
            Some(stored) if same(&stored.text, &new.text) => Ok(Ruling::Duplicate(stored.id.into())),
            Some(stored) if stored.basis != Basis::Deferred && new.supersedes != Some(stored.id) => {
                let mut refusal = conflict(format!("{} has another answer, {}.", new.question, stored.id));
                if stored.origin.author == USER && new.basis != Basis::Deferred {
                    let flags =
                        format!("--record {} --text {} --reason 'WHY'", stored.id, argument(&new.text));
                    refusal = refusal.hint(self.state.task.command("supersede", flags));
                }
                Err(refusal)
            }
            _ => Ok(Ruling::Carry(Event::Answered(new))),
        }
    }

    fn require_unclosed(&self, cycle: CycleId) -> Result<()> {
        if self.state.unclosed_cycle().is_some_and(|unclosed| unclosed.id == cycle) {
            Ok(())
        } else {
            Err(conflict(format!("The kept side has finished the cycle {cycle} by itself.")))
        }
    }

    fn require_owed(&self, cycle: CycleId, worker: &str) -> Result<()> {
        self.require_unclosed(cycle)?;
        match self.state.results.iter().find(|it| it.cycle == cycle && it.origin.author == worker) {
            Some(result) => {
                Err(conflict(format!("{worker} has a result in {cycle} already, {}.", result.id)))
            }
            None => Ok(()),
        }
    }

    fn failure(&self, new: Failure) -> Judged {
        new.cycle.map_or(Ok(()), |cycle| self.require_owed(cycle, &new.worker))?;
        if let Some(question) =
            new.question.filter(|id| self.state.question_state(*id) != QuestionState::Open)
        {
            return Err(conflict(format!("{question} no longer waits for an answer.")));
        }
        let stored = (self.state.undecided_failures())
            .find(|it| (it.cycle, it.question, &it.worker) == (new.cycle, new.question, &new.worker));
        once(stored.map(|stored| stored.id), Event::Failed(new))
    }

    fn ruling(&self, new: ClaimRuling, fork: &Fork) -> Judged {
        match self.state.ruling_on(new.claim).filter(|stored| fork.is_unseen(stored.seq)) {
            Some(stored) if stored.judgement == new.judgement => Ok(Ruling::Duplicate(stored.id.into())),
            Some(stored) => {
                let flags = format!(
                    "--claim {} --as {} --reason {}",
                    new.claim,
                    new.judgement,
                    argument(&new.reason)
                );
                Err(conflict(format!("The kept side settled {} otherwise, in {}.", new.claim, stored.id))
                    .hint(self.state.task.command("settle-claim", flags)))
            }
            None => Ok(Ruling::Carry(Event::Ruled(new))),
        }
    }

    fn withdrawal(&self, new: Withdrawal, fork: &Fork) -> Judged {
        let stored = self.state.withdrawals.iter().find(|stored| stored.item == new.item);
        if stored.is_none() && fork.is_on_both_sides(new.item) {
            let flags = format!("--item {} --reason {}", new.item, argument(&new.reason));
            return Err(conflict(format!("The kept side added {} too, and still has it.", new.item))
                .hint(self.state.task.command("withdraw", flags)));
        }
        once(stored.map(|stored| stored.id), Event::Withdrawn(new))
    }

    fn reopening(&self, new: Reopen, fork: &Fork) -> Judged {
        let stored =
            self.state.reopens.iter().find(|it| fork.is_unseen(it.seq) && same(&it.reason, &new.reason));
        match (stored, self.state.publications.last().filter(|_| self.state.is_completed())) {
            (Some(stored), _) => Ok(Ruling::Duplicate(stored.id.into())),
            (None, Some(latest)) => {
                Ok(Ruling::Carry(Event::Reopened(Reopen { revision_id: latest.revision_id.clone(), ..new })))
            }
            (None, None) => Err(conflict("The discussion is open already.")),
        }
    }
}
