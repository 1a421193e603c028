//! What the records add up to. `evolve` applies a fact and refuses nothing; everything else is derived.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::model::{
    Acceptance, Answer, AnswerId, Basis, Claim, ClaimId, ClaimRuling, Close, Confirmation, Cycle, CycleId,
    Decision, DecisionId, EditorFailure, Entry, Event, Failure, FailureId, Id, Kind, Material, Phase,
    ProposalList, Publication, Question, QuestionId, QuestionState, RecordId, Recovery, RecoveryChoice,
    Reopen, Requirement, Research, ScopeEntry, Start, Subject, TaskKey, USER, Withdrawal,
};
use crate::store::log::Record;
use crate::store::table::Table;

pub struct Discussion {
    pub task: TaskKey,
    pub facts: Facts,
}

#[derive(Default)]
pub struct Facts {
    pub starts: Table<Start>,
    pub subjects: Table<Subject>,
    pub questions: Table<Question>,
    pub answers: Table<Answer>,
    pub decisions: Table<Decision>,
    pub materials: Table<Material>,
    pub cycles: Table<Cycle>,
    pub results: Table<Research>,
    pub failures: Table<Failure>,
    pub recoveries: Table<Recovery>,
    pub claims: Table<Claim>,
    pub closes: Table<Close>,
    pub requirements: Table<Requirement>,
    pub scope: Table<ScopeEntry>,
    pub withdrawals: Table<Withdrawal>,
    pub confirmations: Table<Confirmation>,
    pub publications: Table<Publication>,
    pub reopens: Table<Reopen>,
    pub lists: Table<ProposalList>,
    pub editor_failures: Table<EditorFailure>,
    pub acceptances: Table<Acceptance>,
    pub rulings: Table<ClaimRuling>,
    pub last_seq: u32,
    latest_answers: BTreeMap<QuestionId, AnswerId>,
    superseded_decisions: BTreeSet<DecisionId>,
    dropped_questions: BTreeSet<QuestionId>,
    choices: BTreeMap<FailureId, RecoveryChoice>,
    withdrawn: BTreeSet<RecordId>,
}

impl std::ops::Deref for Discussion {
    type Target = Facts;

    fn deref(&self) -> &Facts {
        &self.facts
    }
}

impl Discussion {
    pub fn new(task: &TaskKey) -> Self {
        Self { task: task.clone(), facts: Facts::default() }
    }

    pub fn evolve(&mut self, Record { seq, origin, event, .. }: Record<Event>) {
        let facts = &mut self.facts;
        facts.last_seq = seq;
        match event {
            Event::Started(start) => facts.starts.push(seq, origin, start),
            Event::SubjectConfirmed(subject) => facts.subjects.push(seq, origin, subject),
            Event::Asked(question) => facts.questions.push(seq, origin, question),
            Event::Answered(answer) => {
                facts.latest_answers.insert(answer.question, facts.answers.next_id());
                facts.answers.push(seq, origin, answer);
            }
            Event::Decided(decision) => {
                facts.superseded_decisions.extend(decision.supersedes);
                facts.decisions.push(seq, origin, decision);
            }
            Event::MaterialAdded(material) => facts.materials.push(seq, origin, material),
            Event::CycleOpened(cycle) => facts.cycles.push(seq, origin, cycle),
            Event::Researched(result) => facts.results.push(seq, origin, result),
            Event::Failed(failure) => facts.failures.push(seq, origin, failure),
            Event::Recovered(recovery) => {
                let question = facts.failures.by_id(recovery.failure).and_then(|failure| failure.question);
                facts
                    .dropped_questions
                    .extend(question.filter(|_| recovery.choice == RecoveryChoice::Reduce));
                facts.choices.insert(recovery.failure, recovery.choice);
                facts.recoveries.push(seq, origin, recovery);
            }
            Event::Claimed(claim) => facts.claims.push(seq, origin, claim),
            Event::CycleClosed(close) => facts.closes.push(seq, origin, close),
            Event::RequirementAdded(requirement) => facts.requirements.push(seq, origin, requirement),
            Event::ScopeAdded(entry) => facts.scope.push(seq, origin, entry),
            Event::Withdrawn(withdrawal) => {
                facts.withdrawn.insert(withdrawal.item);
                facts.withdrawals.push(seq, origin, withdrawal);
            }
            Event::Confirmed(confirmation) => facts.confirmations.push(seq, origin, confirmation),
            Event::Published(publication) => facts.publications.push(seq, origin, publication),
            Event::Reopened(reopen) => facts.reopens.push(seq, origin, reopen),
            Event::Proposed(list) => facts.lists.push(seq, origin, list),
            Event::EditorFailed(failure) => facts.editor_failures.push(seq, origin, failure),
            Event::Accepted(acceptance) => facts.acceptances.push(seq, origin, acceptance),
            Event::Ruled(ruling) => facts.rulings.push(seq, origin, ruling),
        }
    }

    /// A stored record, for the answer to its resend.
    pub fn record(&self, id: RecordId) -> Option<Record<Event>> {
        fn find<T: Kind + Clone>(
            table: &Table<T>,
            id: RecordId,
            event: fn(T) -> Event,
        ) -> Option<Record<Event>> {
            let entry = table.by_id(Id::try_from(id).ok()?)?;
            Some(Record {
                id,
                seq: entry.seq,
                origin: entry.origin.clone(),
                event: event(entry.body.clone()),
            })
        }
        find(&self.starts, id, Event::Started)
            .or_else(|| find(&self.subjects, id, Event::SubjectConfirmed))
            .or_else(|| find(&self.questions, id, Event::Asked))
            .or_else(|| find(&self.answers, id, Event::Answered))
            .or_else(|| find(&self.decisions, id, Event::Decided))
            .or_else(|| find(&self.materials, id, Event::MaterialAdded))
            .or_else(|| find(&self.cycles, id, Event::CycleOpened))
            .or_else(|| find(&self.failures, id, Event::Failed))
            .or_else(|| find(&self.recoveries, id, Event::Recovered))
            .or_else(|| find(&self.closes, id, Event::CycleClosed))
            .or_else(|| find(&self.requirements, id, Event::RequirementAdded))
            .or_else(|| find(&self.scope, id, Event::ScopeAdded))
            .or_else(|| find(&self.withdrawals, id, Event::Withdrawn))
            .or_else(|| find(&self.reopens, id, Event::Reopened))
            .or_else(|| find(&self.claims, id, Event::Claimed))
            .or_else(|| find(&self.acceptances, id, Event::Accepted))
            .or_else(|| find(&self.rulings, id, Event::Ruled))
    }

    pub fn phase(&self) -> Phase {
        if self.is_completed() {
            Phase::Completed
        } else if self.subjects.is_empty() {
            Phase::Framing
        } else if self.undecided_failures().next().is_some() {
            Phase::AwaitingRecovery
        } else if self.open_cycle().is_some() {
            Phase::Researching
        } else if self.pending_cycle().is_some() {
            Phase::AwaitingNewRun
        } else if self.user_questions().next().is_some() {
            Phase::AwaitingUser
        } else if self.direct_questions().next().is_some() {
            Phase::AwaitingParticipant
        } else if self.inputs_changed() {
            Phase::ReadyForResearch
        } else {
            Phase::AwaitingChoice
        }
    }

    /// DS-7: nothing but a publication completes a discussion.
    pub fn is_completed(&self) -> bool {
        self.publications.last().is_some_and(|publication| publication.seq > self.draft_start())
    }

    /// DS-32: a completed discussion takes no record until it is reopened.
    pub fn require_draft(&self) -> Result<()> {
        if self.is_completed() {
            Err(Error::new("completed", format!("{} is completed, and takes no new record.", self.task))
                .hint(self.task.command("reopen", "--reason 'WHAT CHANGED'")))
        } else {
            Ok(())
        }
    }

    /// The place of the latest reopening. Records after it belong to the current draft; those before are carried.
    pub fn draft_start(&self) -> u32 {
        self.reopens.last().map_or(0, |reopen| reopen.seq)
    }

    pub fn answer_to(&self, question: QuestionId) -> Option<&Entry<Answer>> {
        self.answers.by_id(*self.latest_answers.get(&question)?)
    }

    pub fn question_state(&self, question: QuestionId) -> QuestionState {
        match self.answer_to(question) {
            Some(answer) if answer.basis == Basis::Deferred => QuestionState::Deferred,
            Some(_) => QuestionState::Answered,
            None if self.dropped_questions.contains(&question) => QuestionState::Dropped,
            None => QuestionState::Open,
        }
    }

    fn open_questions(&self) -> impl Iterator<Item = &Entry<Question>> {
        self.questions.iter().filter(|question| self.question_state(question.id) == QuestionState::Open)
    }

    /// DS-17: the user is asked in the order in which the questions were recorded.
    pub fn user_questions(&self) -> impl Iterator<Item = &Entry<Question>> {
        self.open_questions().filter(|question| question.addressee.is_none())
    }

    pub fn direct_questions(&self) -> impl Iterator<Item = &Entry<Question>> {
        self.open_questions().filter(|question| question.addressee.is_some())
    }

    /// The latest answer to each question, without the deferrals.
    pub fn standing_answers(&self) -> impl Iterator<Item = (&Entry<Question>, &Entry<Answer>)> {
        let answered =
            self.questions.iter().filter_map(|question| Some((question, self.answer_to(question.id)?)));
        answered.filter(|(_, answer)| answer.basis != Basis::Deferred)
    }

    pub fn standing_user_answers(&self) -> impl Iterator<Item = (&Entry<Question>, &Entry<Answer>)> {
        self.standing_answers().filter(|(_, answer)| answer.origin.author == USER)
    }

    /// Whether this is an answer or a decision of the user's that nothing has superseded.
    pub fn stands(&self, id: RecordId) -> bool {
        self.standing_user_answers().any(|(_, answer)| id == answer.id.into())
            || self.standing_decisions().any(|decision| id == decision.id.into())
    }

    /// The words of an answer or a decision.
    pub fn said_in(&self, id: RecordId) -> Option<&str> {
        match id.try_into() {
            Ok(answer) => Some(&self.answers.by_id(answer)?.text),
            Err(_) => Some(&self.decisions.by_id(id.try_into().ok()?)?.text),
        }
    }

    pub fn ruling_on(&self, claim: ClaimId) -> Option<&Entry<ClaimRuling>> {
        self.rulings.iter().rfind(|ruling| ruling.claim == claim)
    }

    pub fn standing_decisions(&self) -> impl Iterator<Item = &Entry<Decision>> {
        self.decisions.iter().filter(|decision| !self.superseded_decisions.contains(&decision.id))
    }

    pub fn is_withdrawn(&self, item: RecordId) -> bool {
        self.withdrawn.contains(&item)
    }

    pub fn standing_requirements(&self) -> impl Iterator<Item = &Entry<Requirement>> {
        self.requirements.iter().filter(|requirement| !self.withdrawn.contains(&requirement.id.into()))
    }

    pub fn standing_scope(&self) -> impl Iterator<Item = &Entry<ScopeEntry>> {
        self.scope.iter().filter(|entry| !self.withdrawn.contains(&entry.id.into()))
    }

    pub fn choice_for(&self, failure: FailureId) -> Option<RecoveryChoice> {
        self.choices.get(&failure).copied()
    }

    pub fn undecided_failures(&self) -> impl Iterator<Item = &Entry<Failure>> {
        self.failures.iter().filter(|failure| self.choice_for(failure.id).is_none())
    }

    pub fn cycle_failures(&self, cycle: CycleId) -> impl Iterator<Item = &Entry<Failure>> {
        self.failures.iter().filter(move |failure| failure.cycle == Some(cycle))
    }

    /// What the user may choose after a failure. The only analyser of a first cycle cannot be left out.
    pub fn recovery_choices(&self, failure: &Failure) -> Vec<RecoveryChoice> {
        let Some(cycle) = failure.cycle.and_then(|cycle| self.cycles.by_id(cycle)) else {
            return vec![RecoveryChoice::Retry, RecoveryChoice::Reduce];
        };
        let reduced = self
            .cycle_failures(cycle.id)
            .filter(|other| self.choice_for(other.id) == Some(RecoveryChoice::Reduce));
        let someone_remains = reduced.count() + 1 < cycle.roster.len() || !cycle.carried.is_empty();
        let can_reduce = someone_remains || !self.closes.is_empty();
        [RecoveryChoice::Retry, RecoveryChoice::Replace]
            .into_iter()
            .chain(can_reduce.then_some(RecoveryChoice::Reduce))
            .collect()
    }

    pub fn item_text(&self, item: RecordId) -> Option<&str> {
        match item.try_into() {
            Ok(requirement) => Some(&self.requirements.by_id(requirement)?.text),
            Err(_) => Some(&self.scope.by_id(item.try_into().ok()?)?.text),
        }
    }

    /// The publication named `<task-key>/revision-001`, `revision-001` or `1`; none names the latest.
    pub fn publication(&self, typed: Option<&str>) -> Result<&Entry<Publication>> {
        let Some(typed) = typed else {
            return self.publications.last().ok_or_else(|| {
                Error::new("not-completed", format!("{} has no revision yet.", self.task))
                    .hint(self.task.discuss_command())
            });
        };
        let name = match typed.trim().rsplit_once('/') {
            Some((task, name)) => TaskKey::parse(task).is_ok_and(|task| task == self.task).then_some(name),
            None => Some(typed.trim()),
        };
        let sequence =
            name.and_then(|name| text::fold(name).trim_start_matches("revision-").parse::<u32>().ok());
        self.publications.iter().find(|publication| Some(publication.sequence) == sequence).ok_or_else(|| {
            Error::new("unknown-revision", format!("{} has no revision {typed:?}.", self.task))
                .hint(self.task.command("revisions", ""))
        })
    }

    pub fn unclosed_cycle(&self) -> Option<&Entry<Cycle>> {
        self.cycles.last().filter(|cycle| self.closes.last().is_none_or(|close| close.cycle != cycle.id))
    }

    /// The unclosed cycle, unless the user published without it. A reopening does not bring that one back.
    pub fn pending_cycle(&self) -> Option<&Entry<Cycle>> {
        self.unclosed_cycle().filter(|cycle| !self.is_completed() && cycle.seq > self.draft_start())
    }

    /// The pending cycle, unless the user gave it up for a replacement.
    pub fn open_cycle(&self) -> Option<&Entry<Cycle>> {
        let replaced =
            |failure: &Entry<Failure>| self.choice_for(failure.id) == Some(RecoveryChoice::Replace);
        self.pending_cycle().filter(|cycle| !self.cycle_failures(cycle.id).any(replaced))
    }

    pub fn last_closed_cycle(&self) -> Option<&Entry<Cycle>> {
        self.cycles.by_id(self.closes.last()?.cycle)
    }

    /// A cycle's own and carried results: in roster order, then those of workers that left the roster.
    pub fn results_of(&self, cycle: &Entry<Cycle>) -> Vec<&Entry<Research>> {
        let takes_part =
            |result: &&Entry<Research>| result.cycle == cycle.id || cycle.carried.contains(&result.id);
        let mut results: Vec<_> = self.results.iter().filter(takes_part).collect();
        let place = |author: &str| cycle.roster.iter().position(|member| member.id == author);
        results.sort_by_key(|result| place(&result.origin.author).unwrap_or(usize::MAX));
        results
    }

    /// DS-18: the records that research starts from. Decisions and deferrals tell it nothing new, so they are left out.
    pub fn research_inputs(&self) -> Vec<RecordId> {
        let starts = self.starts.iter().map(|start| start.id.into());
        starts
            .chain(self.subjects.last().map(|subject| subject.id.into()))
            .chain(self.standing_answers().map(|(_, answer)| answer.id.into()))
            .chain(self.materials.iter().map(|material| material.id.into()))
            .collect()
    }

    pub fn inputs_changed(&self) -> bool {
        self.last_closed_cycle().is_none_or(|cycle| cycle.inputs != self.research_inputs())
    }
}
