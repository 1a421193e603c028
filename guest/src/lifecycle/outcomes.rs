//! Records what the host reports of its work. What is committed is short, and has no secret and no folder of this machine.

use super::building::files::Leftovers;
use super::building::gates::MOST_CHANGES;
use super::due::Due;
use super::session::{OKSTRA, Session, parse};
use super::state::Lifecycle;
use crate::base::error::{Error, Result};
use crate::base::wit::Call;
use crate::base::{secrets, text};
use crate::model::lifecycle::{
    Changes, CommandRun, CommitAttempt, CommitRefusal, GateRun, LifecycleEvent, Machine, Merge, Outcome,
    Reverts, Snapshot, TaskStatus, UnsavedWork, Work,
};
use crate::store::io::{self, Host};

const OUTPUT_LINES: usize = 40;
const OUTPUT_LINE_CHARACTERS: usize = 300;
const MOST_LEFTOVERS: usize = 1000;
const MOST_FILES_NAMED: usize = 5;

fn last_lines(output: &str, machine: Option<&Machine>) -> String {
    let own = machine.iter().flat_map(|it| &it.worktree).map(|worktree| &worktree.path);
    let mut folders: Vec<_> =
        own.chain(machine.iter().flat_map(|it| &it.further_worktrees).map(|it| &it.path)).collect();
    // The name of one worktree begins that of another.
    folders.sort_by_key(|folder| std::cmp::Reverse(folder.len()));
    let without =
        |output: String, folder: &&String| text::without_folder(&output, folder).replace(*folder, ".");
    let output = folders.iter().filter(|folder| folder.len() > 1).fold(output.to_string(), without);
    let masked = secrets::mask(&output);
    let mut lines: Vec<_> = masked.trim_end().lines().rev().take(OUTPUT_LINES).collect();
    lines.reverse();
    text::join(lines.iter().map(|line| text::shorten(line, OUTPUT_LINE_CHARACTERS)), "\n")
}

fn as_stored(mut run: CommandRun, machine: Option<&Machine>) -> CommandRun {
    run.output = if run.passed { String::new() } else { last_lines(&run.output, machine) };
    run.leftovers.truncate(MOST_LEFTOVERS);
    run
}

pub fn record_command(host: &dyn Host, call: &Call, result: String, machine: String) -> Result<TaskStatus> {
    let mut session = Session::write(host, call, &machine)?;
    let run = as_stored(parse("result", &result)?, session.machine.as_ref());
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

pub fn record_work(
    host: &dyn Host,
    call: &Call,
    work: String,
    outcome: String,
    machine: String,
) -> Result<TaskStatus> {
    let (work, outcome): (Work, Outcome) = (parse("work", &work)?, parse("outcome", &outcome)?);
    let mut session = Session::write(host, call, &machine)?;
    if !matches!(session.due(), Due::Work(due) if io::compact(&due) == io::compact(&work)) {
        session.save()?;
        return Err(Error::new("not-owed", "That work is not due."));
    }
    let event = event_of(&session, work, outcome)
        .ok_or_else(|| Error::new("usage", "That is no outcome of this work."))?;
    if !is_the_last_run(&session.state, &event) {
        session.add(OKSTRA, event);
    }
    session.save()?;
    Ok(session.status())
}

/// Only the machine says that a set-up has passed, so with the machine of a resend that work is still due.
fn is_the_last_run(state: &Lifecycle, event: &LifecycleEvent) -> bool {
    let LifecycleEvent::GateRan(run) = event else { return false };
    let of_a_build = state.build(&run.owner).map(|build| &build.runs);
    let runs = of_a_build.or(state.verification(&run.owner).map(|verification| &verification.runs));
    runs.and_then(|runs| runs.last()).is_some_and(|last| io::compact(last) == io::compact(run))
}

fn event_of(session: &Session, work: Work, outcome: Outcome) -> Option<LifecycleEvent> {
    let (state, machine) = (&session.state, session.machine.as_ref());
    let stored = |refusal: CommitRefusal| {
        Some(CommitRefusal { output: last_lines(&refusal.output, machine), ..refusal })
    };
    let (made, refusal, conflicts) = match outcome.clone() {
        Outcome::Committed(made) => (Some(made), None, Vec::new()),
        Outcome::Refused(refusal) => (None, stored(refusal), Vec::new()),
        Outcome::Conflicts(files) => (None, None, files),
        _ => (None, None, Vec::new()),
    };
    Some(match (work, outcome) {
        (Work::Gate { owner, worktree, command, .. }, Outcome::Ran(run)) if run.of == command => {
            let set_up_on = machine?
                .further_worktree(&worktree)?
                .set_up_on
                .clone()
                .filter(|_| command.after_setup.is_some());
            LifecycleEvent::GateRan(GateRun { owner, result: as_stored(run, machine), set_up_on })
        }
        (Work::ListChanges { build, worktree, .. }, Outcome::Changes(changed)) => {
            let mut files = Leftovers::of(state).work_among(&changed, &[&state.build(&build)?.stage]);
            let (count, seen_in) = (files.len(), machine?.further_worktree(&worktree)?.id.clone());
            files.truncate(if count > MOST_CHANGES { MOST_LEFTOVERS } else { count });
            LifecycleEvent::ChangesListed(Changes { build, seen_in, files, count })
        }
        (Work::Snapshot { build, .. }, Outcome::Trees(trees)) => {
            LifecycleEvent::SnapshotTaken(Snapshot { build, trees })
        }
        (Work::Commit { build, tree, .. }, Outcome::Committed(_) | Outcome::Refused(_)) => {
            LifecycleEvent::CommitTried(CommitAttempt { build, asked: tree, made, refusal })
        }
        (Work::Merge(order), Outcome::Committed(_) | Outcome::Refused(_) | Outcome::Conflicts(_)) => {
            LifecycleEvent::Merged(Merge { of: order.commits, made, conflicts, refusal })
        }
        (Work::TryReverts { verification, .. }, Outcome::Revertible(clean)) => {
            LifecycleEvent::RevertsTried(Reverts { verification, clean })
        }
        _ => return None,
    })
}

/// Refuses where removing these worktrees would lose somebody's work.
pub fn require_nothing_unsaved(host: &dyn Host, call: &Call, worktrees: String) -> Result<TaskStatus> {
    let (worktrees, session): (Vec<UnsavedWork>, _) =
        (parse("list", &worktrees)?, Session::read(host, call, None)?);
    let stages: Vec<_> = session.state.builds.iter().map(|build| &build.stage).collect();
    let leftovers = Leftovers::of(&session.state);
    let unsaved = worktrees.iter().filter_map(|worktree| {
        let files = leftovers.work_among(&worktree.files, &stages);
        let named =
            text::join(files.iter().take(MOST_FILES_NAMED).map(|file| text::one_line(&file.path)), ", ");
        let more =
            files.len().checked_sub(MOST_FILES_NAMED + 1).map(|others| format!(" and {} more", others + 1));
        (!files.is_empty())
            .then(|| format!("{} has uncommitted work: {named}{}.", worktree.path, more.unwrap_or_default()))
    });
    match text::join(unsaved, " ") {
        none if none.is_empty() => Ok(session.status()),
        unsaved => Err(Error::new("uncommitted-work", format!("{unsaved} Nothing was removed."))
            .hint("Commit that work there, or delete it, and run this again.")),
    }
}
