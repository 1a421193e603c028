//! Which invocations a discussion owes. It is derived from the records and the ledgers each time, so a resumed
//! run calls only the workers that had not finished.

use super::editor_instruction;
use crate::base::error::Result;
use crate::base::text;
use crate::discussion::state::Discussion;
use crate::engine::ledger::{LedgerOf, RunFolder};
use crate::engine::merging::{self, Groups};
use crate::engine::refutation::{Assignment, Refutation};
use crate::model::{
    Claim, Cycle, CycleId, Duty, Entry, FORMAT, Failure, Grouping, Manifest, Member, MergedFinding, Question,
    QuestionId, RecoveryChoice, ResearchReply, TaskType, VerifierFailure, WorkerReply, data,
};
use crate::store::io::Folder;

pub fn run_folder(task_folder: &Folder) -> RunFolder {
    RunFolder::of(task_folder, TaskType::Discussion)
}

pub struct Invocation {
    pub topic: Topic,
    /// Empty until the first attempt begins.
    pub ledger: LedgerOf<Duty>,
}

pub enum Topic {
    Research(CycleId),
    Verify { round: u32, findings: Vec<MergedFinding> },
    Question(QuestionId),
    Report,
    Merge(CycleId),
    Draft,
}

impl Invocation {
    pub fn has_ledger_in(&self, folder: &Folder) -> Result<bool> {
        Ok(run_folder(folder).load::<Duty>(&self.ledger.invocation)?.is_some())
    }

    pub fn grouping(&self) -> Option<&Grouping> {
        if let Some(WorkerReply::Grouping(grouping)) = &self.ledger.reply { Some(grouping) } else { None }
    }

    pub fn load(folder: &Folder, stem: &str, worker: &Member, topic: Topic) -> Result<Self> {
        let duty = match topic {
            Topic::Research(_) => Duty::Research,
            Topic::Verify { .. } => Duty::Verify,
            Topic::Question(_) => Duty::Question,
            Topic::Report => Duty::Report,
            Topic::Merge(_) => Duty::Merge,
            Topic::Draft => Duty::Draft,
        };
        Ok(Self { topic, ledger: run_folder(folder).ledger(stem, duty, worker)? })
    }
}

/// DS-22: each retry that the user chose is a new invocation. Returns the stem of its ledger. None while the last
/// failure is undecided, or if the user chose not to retry.
fn retry_stem<'a>(
    state: &Discussion,
    stem: &str,
    failures: impl Iterator<Item = &'a Entry<Failure>>,
) -> Option<String> {
    let choices: Vec<_> = failures.map(|failure| state.choice_for(failure.id)).collect();
    match choices.last() {
        None => Some(stem.into()),
        Some(Some(RecoveryChoice::Retry)) => Some(format!("{stem}-retry{}", choices.len())),
        Some(_) => None,
    }
}

/// The research of each analyser that has neither a recorded result nor a standing failure.
pub fn unsettled_research(
    folder: &Folder,
    state: &Discussion,
    cycle: &Entry<Cycle>,
) -> Result<Vec<Invocation>> {
    let results = state.results_of(cycle);
    let unsettled =
        cycle.roster.iter().filter(|member| results.iter().all(|result| result.origin.author != member.id));
    let invocation = |member: &Member| {
        let failures = state.cycle_failures(cycle.id).filter(|failure| failure.worker == member.id);
        let stem = retry_stem(state, &cycle.stem, failures)?;
        Some(Invocation::load(folder, &stem, member, Topic::Research(cycle.id)))
    };
    unsettled.filter_map(invocation).collect()
}

pub fn direct_question(
    folder: &Folder,
    state: &Discussion,
    question: &Entry<Question>,
) -> Result<Option<Invocation>> {
    let mark = text::short_digest(&text::digest(format!("{}{}", question.origin.at, question.text)), 6);
    let failures = state.failures.iter().filter(|failure| failure.question == Some(question.id));
    let stem = retry_stem(state, &format!("{}-{mark}", question.id), failures);
    let owed = stem.zip(question.addressee.as_ref());
    owed.map(|(stem, worker)| Invocation::load(folder, &stem, worker, Topic::Question(question.id)))
        .transpose()
}

data! {
    /// How far a cycle's convergence has come. Only the lead's grouping is an input; the rest is derived again when needed.
    pub struct ConvergenceState {
        pub format: u32,
        pub cycle: CycleId,
        pub groups: Groups,
        /// The lead has chosen to group nothing, which takes the place of the editor's merge as any grouping does.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub left_ungrouped: bool,
        pub rounds_applied: u32,
        pub stop_reason: Option<String>,
        pub findings: Vec<Claim>,
        pub verifier_failures: Vec<VerifierFailure>,
    }
}

impl ConvergenceState {
    pub fn file(cycle: &Cycle) -> String {
        format!("runs/discussion/convergence/{}.json", cycle.stem)
    }

    /// None where the lead has left the grouping to okstra.
    pub fn leads_groups(&self) -> Option<Groups> {
        (self.left_ungrouped || !self.groups.is_empty()).then(|| self.groups.clone())
    }
}

/// One list of each result of a cycle, with the result's author.
pub fn by_author<'a, T>(
    state: &'a Discussion,
    cycle: &Entry<Cycle>,
    list: impl Fn(&'a ResearchReply) -> &'a [T],
) -> Vec<(&'a str, &'a [T])> {
    state
        .results_of(cycle)
        .into_iter()
        .map(|result| (result.origin.author.as_str(), list(&result.reply)))
        .collect()
}

pub fn stored_groups(folder: &Folder, cycle: &Cycle) -> Result<Option<Groups>> {
    Ok(folder
        .json::<ConvergenceState>(&ConvergenceState::file(cycle))?
        .and_then(|stored| stored.leads_groups()))
}

/// None without an editor, and for a lone result, which has nobody's words to be merged with.
pub fn merge(folder: &Folder, state: &Discussion, cycle: &Entry<Cycle>) -> Result<Option<Invocation>> {
    let editor = cycle.editor.as_ref().filter(|_| state.results_of(cycle).len() > 1);
    editor.map(|editor| Invocation::load(folder, &cycle.stem, editor, Topic::Merge(cycle.id))).transpose()
}

/// The editor's list for the draft as it is now. Its ledger is named after its instruction, so a reply is never taken
/// for that to other answers.
pub fn draft(folder: &Folder, state: &Discussion, editor: &Member) -> Result<Invocation> {
    let mark = text::short_digest(&text::digest(editor_instruction::draft(state)), 6);
    let stem = format!("list{}-{mark}", state.lists.len() + state.editor_failures.len() + 1);
    Invocation::load(folder, &stem, editor, Topic::Draft)
}

/// Applies every round whose verifiers have all finished, and returns the invocations of the first that has not.
/// Before the first round comes the editor's merge, unless the lead has grouped the findings.
pub fn converge(
    folder: &Folder,
    state: &Discussion,
    cycle: &Entry<Cycle>,
    groups: Option<Groups>,
) -> Result<(ConvergenceState, Vec<Invocation>)> {
    let reports = by_author(state, cycle, |reply| &reply.findings);
    let has_reported = |member: &&Member| reports.iter().any(|(author, _)| *author == member.id);
    let verifiers: Vec<_> = cycle.roster.iter().filter(has_reported).collect();
    let merge = merge(folder, state, cycle)?.filter(|_| groups.is_none());
    let merged = match merge.as_ref().and_then(Invocation::grouping) {
        Some(grouping) => merging::merge_as_edited(&reports, grouping),
        None => merging::merge(&reports, groups.as_ref().unwrap_or(&Groups::new()))?,
    };
    let owed_merge = merge.filter(|merge| !merge.ledger.is_finished());
    let rounds = if owed_merge.is_some() { 0 } else { cycle.rounds };
    let mut refutation =
        Refutation::of(&run_folder(folder), &cycle.stem, Duty::Verify, &verifiers, rounds, merged)?;
    merging::contest_conflicts(&mut refutation.findings);
    let progress = ConvergenceState {
        format: FORMAT,
        cycle: cycle.id,
        left_ungrouped: cycle.editor.is_some() && groups.as_ref().is_some_and(Groups::is_empty),
        groups: groups.unwrap_or_default(),
        rounds_applied: refutation.rounds_applied,
        stop_reason: refutation.stop_reason().filter(|_| owed_merge.is_none()).map(String::from),
        findings: refutation.findings.into_iter().map(|merged| Claim { cycle: cycle.id, merged }).collect(),
        verifier_failures: refutation.verifier_failures,
    };
    let invocation = |Assignment { round, findings, ledger }| Invocation {
        topic: Topic::Verify { round, findings },
        ledger,
    };
    Ok((progress, refutation.open_round.into_iter().map(invocation).chain(owed_merge).collect()))
}

/// Research, then the merge and verification once the research is settled, and direct questions at any time. The
/// editor's list is owed once `propose` has asked for it, which it does by writing its empty ledger.
pub fn owed(folder: &Folder, state: &Discussion, run: &Manifest) -> Result<Vec<Invocation>> {
    let mut invocations = Vec::new();
    if let Some(cycle) = state.open_cycle() {
        invocations = unsettled_research(folder, state, cycle)?;
        let waits = state.undecided_failures().any(|failure| failure.cycle.is_some());
        if invocations.is_empty() && !waits {
            (_, invocations) = converge(folder, state, cycle, stored_groups(folder, cycle)?)?;
        }
    } else if let Some(editor) = run.editor.as_ref().filter(|_| !state.is_completed()) {
        let draft = draft(folder, state, editor)?;
        if draft.has_ledger_in(folder)? {
            invocations.push(draft);
        }
    }
    for question in state.direct_questions() {
        invocations.extend(direct_question(folder, state, question)?);
    }
    invocations.retain(|invocation| !invocation.ledger.is_finished());
    Ok(invocations)
}
