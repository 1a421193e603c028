//! Takes a task as far as it can go without the host, and names the work that the host must do next.

use super::consult::{Consulted, Invocation, consult};
use super::derived;
use super::route::Due;
use super::session::{OKSTRA, Session, parse};
use crate::base::error::{Error, Result};
use crate::base::wit::Call;
use crate::base::{secrets, text};
use crate::engine::{attempts, roster};
use crate::model::lifecycle::{
    BudgetReached, CallFailure, CommandRun, LifecycleEvent, PhaseRun, Proceeding, TaskStatus, Topic, Work,
};
use crate::store::io::{self, Host};

const OUTPUT_LINES: usize = 40;
const OUTPUT_LINE_CHARACTERS: usize = 300;
const MOST_LEFTOVERS: usize = 1000;

pub fn proceed(host: &dyn Host, call: &Call, machine: String) -> Result<Proceeding> {
    let mut session = Session::write(host, call, &machine)?;
    let work = loop {
        match session.due() {
            Due::Start | Due::Stop(_) => break None,
            Due::Work(work) => break Some(work),
            Due::Record(event) => session.add(OKSTRA, *event),
            Due::BeginPhase => begin_phase(&mut session)?,
            Due::Consult => match consult(&session)? {
                Consulted::Concluded(batch) => {
                    batch.into_iter().for_each(|(author, event)| session.add(&author, event))
                }
                Consulted::Owed(owed) => {
                    if let Some(calls) = calls_or_stop(&mut session, owed) {
                        break Some(calls);
                    }
                }
            },
        }
        // A plan's text is rendered when it is saved, and must show the state that it was written in.
        session.save()?;
    };
    session.save()?;
    Ok(Proceeding { work, status: session.status() })
}

fn begin_phase(session: &mut Session) -> Result<()> {
    let (phase, sequence) = (session.state.phase, derived::next_sequence(&session.folder, &session.state)?);
    // Two branches number their runs alike, and the mark keeps their ledgers apart.
    let mark = text::short_digest(&text::digest(session.log.version() + &session.call.now), 6);
    let stem = format!("run{:03}-{mark}", session.state.runs.len() + 1);
    session.add(OKSTRA, LifecycleEvent::PhaseBegun(PhaseRun { phase, sequence, stem }));
    derived::write_open_run(&session.folder, &session.state)
}

/// The calls that the budget allows. Where there is none to make, it adds the records that stop the task.
fn calls_or_stop(session: &mut Session, owed: Vec<Invocation>) -> Option<Work> {
    let state = &session.state;
    let (failed, mut open): (Vec<_>, Vec<_>) = owed.into_iter().partition(|it| it.ledger.is_finished());
    let mut left = state.calls_left();
    open.retain(|it| {
        roster::is_scout(&it.ledger.worker.provider)
            || left.checked_sub(1).inspect(|less| left = *less).is_some()
    });
    if let Some((run, brief)) = state.open_run().zip(state.brief.as_ref()).filter(|_| !open.is_empty()) {
        let manifest = run.manifest(&state.task);
        let calls = open.iter().map(|it| attempts::describe_owed(&manifest, &it.ledger)).collect();
        return Some(Work::Calls {
            calls,
            topic: Topic { subject: brief.subject.clone(), description: brief.text.clone() },
        });
    }
    if failed.is_empty() {
        session.add(OKSTRA, LifecycleEvent::BudgetReached(BudgetReached { max_calls: state.calls }));
    }
    for Invocation { ledger, .. } in failed {
        let Some(fault) = ledger.final_fault().cloned() else { continue };
        let failure = CallFailure {
            invocation: ledger.invocation,
            duty: ledger.duty,
            worker: ledger.worker.id,
            attempts: ledger.attempts.len(),
            cause: fault.cause,
            reason: fault.reason,
            remedy: fault.remedy,
        };
        session.add(OKSTRA, LifecycleEvent::Failed(failure));
    }
    None
}

/// The result as it is committed: short, without secrets, and without this machine's folders.
fn as_stored(mut run: CommandRun, worktree: &str) -> CommandRun {
    let output = secrets::mask(&text::without_folder(&run.output, worktree)).into_owned();
    let mut lines: Vec<_> =
        output.trim_end().lines().rev().take(if run.passed { 0 } else { OUTPUT_LINES }).collect();
    lines.reverse();
    run.output = text::join(lines.iter().map(|line| text::shorten(line, OUTPUT_LINE_CHARACTERS)), "\n");
    run.leftovers.truncate(MOST_LEFTOVERS);
    run
}

pub fn record_command(host: &dyn Host, call: &Call, result: String, machine: String) -> Result<TaskStatus> {
    let mut session = Session::write(host, call, &machine)?;
    let worktree = session.machine.as_ref().and_then(|machine| machine.worktree.as_ref());
    let run = as_stored(parse("result", &result)?, worktree.map_or("", |worktree| &worktree.path));
    let is_resent =
        session.state.command_runs.last().is_some_and(|last| io::compact(last) == io::compact(&run));
    if !is_resent {
        if !matches!(session.due(), Due::Work(Work::Command { command, .. }) if command == run.of) {
            return Err(Error::new("not-owed", format!("The command {:?} is not due.", run.of.command)));
        }
        session.add(OKSTRA, LifecycleEvent::CommandRan(run));
    }
    session.save()?;
    Ok(session.status())
}
