//! Runs the editor's duties, and records what comes of them. Its failure blocks nothing.

use super::work::{self, Invocation};
use crate::base::error::{Error, Result};
use crate::base::wit::Call;
use crate::discussion::editor::freshness;
use crate::discussion::editor::replies::{self, Listed};
use crate::discussion::proposals;
use crate::discussion::session::Session;
use crate::discussion::state::Discussion;
use crate::engine::merging::{numbered, partition};
use crate::engine::questions::{self, Authored};
use crate::engine::reply::Unusable;
use crate::model::{
    Action, Alternative, Cycle, Duty, EditedList, EditorFailure, Entry, Event, Grouping, LEADER, NothingMore,
    ProposalList, Proposed, ProposedQuestion, Proposing, Question, Step, WorkerReply, Written,
};
use crate::store::io::Host;

const MOST_QUESTIONS: usize = 2;

pub fn check_reply(state: &Discussion, reply: &WorkerReply) -> Result<(), Unusable> {
    match reply {
        WorkerReply::List(list) => replies::check_list(state, list),
        WorkerReply::Grouping(grouping) => {
            let results = state.cycles.last().map(|cycle| state.results_of(cycle)).unwrap_or_default();
            let listed = Listed {
                findings: results.iter().map(|it| it.reply.findings.len()).sum(),
                questions: results.iter().map(|it| it.reply.questions.len()).sum(),
                alternatives: results.iter().map(|it| it.reply.alternatives.len()).sum(),
            };
            replies::check_grouping(grouping, &listed)
        }
        WorkerReply::Research(_) | WorkerReply::Verdicts(_) | WorkerReply::Text(_) => Ok(()),
    }
}

/// The record of the editor's failure, where its last attempt has failed.
pub fn failure(Invocation { ledger, .. }: &Invocation) -> Option<(String, Event)> {
    let fault = ledger.final_fault().filter(|_| ledger.reply.is_none())?.clone();
    let failure = EditorFailure {
        duty: ledger.duty,
        worker: ledger.worker.id.clone(),
        attempts: ledger.failed_attempts(),
        cause: fault.cause,
        reason: fault.reason,
        remedy: fault.remedy,
    };
    Some((LEADER.into(), Event::EditorFailed(failure)))
}

pub fn merged_alternatives(
    state: &Discussion,
    cycle: &Entry<Cycle>,
    grouping: &Grouping,
) -> Vec<Alternative> {
    let all = numbered(&work::by_author(state, cycle, |reply| &reply.alternatives));
    let merge = |mut group: Vec<usize>| {
        let text = all[group[0]].1.clone();
        group.sort_unstable();
        let mut proposed_by: Vec<_> = group.iter().map(|place| all[*place].0.to_string()).collect();
        proposed_by.dedup();
        Alternative { text, proposed_by }
    };
    partition(all.len(), &grouping.alternatives).into_iter().map(merge).collect()
}

/// The questions that the user has not been asked yet.
pub fn new_questions<'a>(state: &Discussion, proposed: Vec<Authored<'a>>) -> Vec<Authored<'a>> {
    let asked = state.questions.iter().filter(|question| question.addressee.is_none());
    questions::unasked(proposed, asked.map(|question| question.text.as_str()))
}

pub fn ask((author, question): Authored) -> (String, Event) {
    let ProposedQuestion { text, options, recommended, split } = question;
    (author.into(), Event::Asked(Question { text, addressee: None, options, recommended, split }))
}

/// The editor asks once after each research. Were it to ask after every list, the discussion might never end.
fn records_of_list(state: &Discussion, editor: &str, reply: EditedList) -> Vec<(String, Event)> {
    let since = freshness::research_end(state);
    let has_asked = state.lists.iter().any(|list| list.seq > since && !list.reply.questions.is_empty());
    let mut queued = new_questions(state, reply.questions.iter().map(|it| (editor, it.clone())).collect());
    queued.truncate(if has_asked { 0 } else { MOST_QUESTIONS });
    let list = ProposalList { cycle: freshness::proposing_cycle(state).map(|cycle| cycle.id), reply };
    [(editor.into(), Event::Proposed(list))].into_iter().chain(queued.into_iter().map(ask)).collect()
}

pub fn propose(host: &dyn Host, call: &Call, retry: bool) -> Result<Proposed> {
    let mut session = Session::write(host, call)?;
    let (run, state) = (session.run()?, &session.state);
    state.require_draft()?;
    if state.closes.is_empty() || state.open_cycle().is_some() {
        return Err(Error::new(
            "unfinished",
            "The list is written from the research, which is not finished.",
        )
        .suggest(Step::Research.of(&state.task)));
    }
    let is_up_to_date = |seq: u32| seq > freshness::newest_reading(state);
    let has_list = freshness::current_list(state).is_some_and(|list| is_up_to_date(list.seq));
    let has_failed = freshness::standing_failure(state, Duty::Draft).is_some_and(|it| is_up_to_date(it.seq));
    let (mut action, mut records) = (Action::Closed, Vec::new());
    if let Some(editor) = run.editor.as_ref().filter(|_| !has_list)
        && let invocation = work::draft(&session.folder, state, editor)?
        && (retry || !has_failed || invocation.has_ledger_in(&session.folder)?)
    {
        records.extend(failure(&invocation));
        if let Some(WorkerReply::List(list)) = invocation.ledger.reply {
            records = records_of_list(state, &editor.id, *list);
        } else if records.is_empty() {
            work::run_folder(&session.folder).save::<Duty>(&invocation.ledger)?;
            action = Action::Dispatch;
        }
    }
    let created = !session.commit(&run, records)?.is_empty();
    let failure = freshness::standing_failure(&session.state, Duty::Draft);
    let failure = failure.filter(|_| action == Action::Closed && run.editor.is_some());
    let proposals = proposals::of(&session.state);
    let is_unedited = run.editor.is_none()
        && proposals.wait_for_the_user()
        && session.state.user_questions().next().is_none();
    let proposing = Proposing { action, editor: run.editor, failure: failure.cloned(), proposals };
    let answer = session.answer((), created, proposing);
    Ok(match action {
        Action::Dispatch => answer.leading_to(Step::Dispatch),
        _ if is_unedited => answer.leading_to(Step::Accept),
        _ => answer,
    })
}

/// The verdicts are on the unmerged findings, so another try at the merge is a cycle of its own. It carries every
/// result, and nobody researches again.
pub fn merge_again(host: &dyn Host, call: &Call) -> Result<Written<(), NothingMore>> {
    let mut session = Session::write(host, call)?;
    let (run, state) = (session.run()?, &session.state);
    state.require_draft()?;
    let mut records = Vec::new();
    if let Some(cycle) = state.cycles.last().filter(|cycle| cycle.seq > state.draft_start())
        && work::merge(&session.folder, state, cycle)?.as_ref().and_then(failure).is_some()
    {
        let editor =
            run.editor.clone().ok_or_else(|| Error::new("no-editor", "The editor is turned off."))?;
        let results = state.results_of(cycle);
        let mut again = Cycle { editor: Some(editor), stem: session.cycle_stem(), ..cycle.body.clone() };
        again.roster.retain(|member| results.iter().any(|result| result.origin.author == member.id));
        again.carried = results.iter().map(|result| result.id).collect();
        records.push((LEADER.into(), Event::CycleOpened(again)));
    }
    let created = !session.commit(&run, records)?.is_empty();
    Ok(session.answer((), created, NothingMore {}))
}
