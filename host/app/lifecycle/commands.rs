//! Runs the project's own commands: on the base, and as the gates of a stage or a verification.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use jiff::Timestamp;

use super::Lifecycle;
use crate::app::dispatch::Observer;
use crate::app::dispatch::installed::keep_transcript;
use crate::base::disk;
use crate::base::error::Result;
use crate::base::text;
use crate::home::checkouts::KnownWorktree;
use crate::model::lifecycle::{Command, CommandRole, CommandRun, Machine};
use crate::workers::secrets::Masker;
use crate::workers::{Ran, ShellJob};

const LOGS: &str = "lifecycle/logs";
/// The component keeps the last lines of this.
const REPORTED_BYTES: usize = 32 << 10;
const LABEL_WIDTH: usize = 40;

/// How a command is run.
pub struct Shell<'a> {
    pub confined: bool,
    pub observer: &'a dyn Observer,
    pub cancelled: &'a AtomicBool,
}

/// What is reported of an output, and where all of it is.
pub struct Logged {
    pub end: String,
    pub path: String,
}

impl Lifecycle<'_> {
    /// It leaves the tracked files of the task's worktree as the base has them.
    pub(super) fn run_on_the_base(&self, command: &Command, shell: &Shell, machine: &Machine) -> Result<()> {
        let (mut worktree, is_setup) = (self.untouched_worktree()?, command.role == CommandRole::Setup);
        let (stem, before) = (log_stem(None, &command.role.to_string()), worktree.changes()?);
        let at_first = worktree.begin_command(&before)?;
        worktree.has_open_command = true;
        if is_setup {
            worktree.setup = None;
        }
        self.file.put(&worktree)?;

        let run = || self.run_shell(&worktree, command.role, &command.command, shell);
        let ran = self.worktrees()?.with_build_cache(&worktree, run)?;
        let after = worktree.changes()?;
        let leftovers = worktree.leftovers(&at_first, &after)?;
        // What a failed check has left must not make it pass the next time. What a passing one has, the next may need.
        if !ran.passed && !is_setup {
            worktree.remove_untracked(after.untracked.difference(&before.untracked));
        }
        worktree.note_leftovers_of_the_base(&leftovers)?;
        let patch = self.undo_changes(&worktree, &stem)?;
        if let Some((patch, first)) = patch.zip(after.tracked.first()).filter(|_| is_setup) {
            shell.observer.note(&format!(
                "The set-up changed {}, such as {}. The checks run on the base without that change, which is kept as {patch}.",
                text::count(after.tracked.len(), "tracked file"),
                first.display()
            ));
        }
        if ran.passed && is_setup {
            worktree.setup = Some(command.command.clone());
        }
        worktree.has_open_command = false;
        let run = self.run_of(command, ran, &leftovers, &stem, shell.observer)?;
        let recorded = self.task.record_command(&run, machine);
        self.file.put(&worktree)?;
        worktree.end_command()?;
        match recorded {
            // The user has named other checks meanwhile.
            Err(error) if error.code == "not-owed" => Ok(()),
            recorded => recorded.map(drop),
        }
    }

    /// In an executor's worktree, all that the command does stays.
    pub(super) fn run_gate(
        &self,
        name: &str,
        command: &Command,
        shell: &Shell,
        uses_build_cache: bool,
    ) -> Result<CommandRun> {
        let (worktrees, is_setup) = (self.worktrees()?, command.role == CommandRole::Setup);
        let mut worktree = worktrees.named(Some(name))?;
        let (is_disposable, tree) = (worktree.purpose.is_disposable(), worktree.tree.take());
        if is_setup {
            (worktree.setup, worktree.set_up_on) = (None, None);
        }
        self.file.put(&worktree)?;
        if is_setup && is_disposable {
            worktrees.forget_setup(&worktree)?;
        }
        let commit = worktree.last_commit();
        // What a set-up leaves is taken out of an executor's work, so there each file is looked at.
        let before =
            if is_disposable && !is_setup { worktree.changes_since_its_reset() } else { worktree.changes() }?;
        let before = worktree.begin_command(&before)?;

        let run = || self.run_shell(&worktree, command.role, &command.command, shell);
        let ran = if uses_build_cache { worktrees.with_build_cache(&worktree, run) } else { run() }?;
        let after = worktree.changes()?;
        let leftovers = worktree.leftovers(&before, &after)?;
        // This comes before anything is written, since the command may have filled the disk.
        if is_disposable && !ran.passed {
            worktrees.sweep(&worktree)?;
        }
        worktree.mend_git_file()?;
        if let Some(commit) = commit.filter(|_| is_disposable)
            && (!after.tracked.is_empty() || worktree.last_commit().as_ref() != Some(&commit))
        {
            worktrees.reset(&worktree, &commit)?;
        }
        if is_setup && ran.passed {
            if is_disposable {
                worktrees.keep_what_the_setup_made(&worktree)?;
            }
            (worktree.setup, worktree.set_up_on) =
                (Some(command.command.clone()), Some(command.tree.clone()));
        }
        worktree.tree = tree.filter(|_| ran.passed);
        self.file.put(&worktree)?;
        worktree.end_command()?;
        self.run_of(
            command,
            ran,
            &leftovers,
            &log_stem(Some(name), &command.role.to_string()),
            shell.observer,
        )
    }

    pub(super) fn run_shell(
        &self,
        worktree: &KnownWorktree,
        role: CommandRole,
        command: &str,
        shell: &Shell,
    ) -> Result<Ran> {
        let Shell { confined, observer, cancelled } = *shell;
        let workers = self.workers_in(&self.repository()?.project_in(&worktree.folder))?;
        let id = log_stem(worktree.purpose.name(), &role.to_string());
        observer.begin(&id, &label(command), &role.to_string());
        let takes_turns = role != CommandRole::Setup && !workers.checks_run_side_by_side();
        let wait = || self.wait_for_other_checks(&|| observer.update(&id, "waiting for its turn"), cancelled);
        let _turn = takes_turns.then(wait).transpose()?;
        observer.update(&id, "");
        let job = ShellJob { command, worktree: &worktree.folder, confined };
        let ran = workers.run_shell(&job, &|line| observer.update(&id, line), cancelled)?;
        observer.end(&id, if ran.passed { "passed" } else { &ran.ending }, ran.passed);
        Ok(ran)
    }

    fn run_of(
        &self,
        command: &Command,
        ran: Ran,
        leftovers: &[PathBuf],
        stem: &str,
        observer: &dyn Observer,
    ) -> Result<CommandRun> {
        let (repository, logged) = (self.repository()?, self.keep_log(stem, &ran.output, observer));
        Ok(CommandRun {
            of: command.clone(),
            passed: ran.passed,
            ending: ran.ending,
            output: logged.end,
            log_path: Some(logged.path),
            leftovers: leftovers.iter().map(|path| repository.in_project(path)).collect(),
            protection: ran.protection.into(),
            elapsed_ms: ran.elapsed.as_millis() as u64,
        })
    }

    pub(super) fn keep_log(&self, stem: &str, output: &str, observer: &dyn Observer) -> Logged {
        let file = format!("{stem}.log");
        let masker = Masker::for_logs(&disk::home().unwrap_or_default());
        keep_transcript(&self.task, &file, output, &masker, observer);
        // It is masked before it is cut, since no rule knows half a secret.
        let output = masker.mask_if_possible(output);
        let end = output[output.ceil_char_boundary(output.len().saturating_sub(REPORTED_BYTES))..].into();
        Logged { end, path: self.task.key.path(&file) }
    }

    /// Whatever reads or runs in the task's worktree is to see its commit, and nothing else.
    pub(super) fn untouched_worktree(&self) -> Result<KnownWorktree> {
        let mut worktree = self.worktrees()?.named(None)?;
        if worktree.has_open_command {
            self.undo_changes(&worktree, &log_stem(None, "interrupted"))?;
            worktree.has_open_command = false;
            self.file.put(&worktree)?;
        }
        worktree.require_untouched().map(|()| worktree)
    }

    /// The changes are kept as a patch, in case some of them are a person's. Returns its path, if there were any.
    fn undo_changes(&self, worktree: &KnownWorktree, stem: &str) -> Result<Option<String>> {
        if worktree.changes()?.tracked.is_empty() {
            return Ok(None);
        }
        let file = format!("{stem}.patch");
        self.task.files()?.replace(&file, &worktree.patch()?, true)?;
        worktree.restore().map(|()| Some(self.task.key.path(&file)))
    }
}

/// The worktree's name keeps apart the logs of stages that run side by side.
pub fn log_stem(worktree: Option<&str>, what: &str) -> String {
    let place = worktree.map(|name| format!("{name}-")).unwrap_or_default();
    format!("{LOGS}/{}-{place}{what}", Timestamp::now().strftime("%Y%m%d-%H%M%S%.3f"))
}

pub fn label(command: &str) -> String {
    match command.char_indices().nth(LABEL_WIDTH) {
        Some((end, _)) => format!("{}…", &command[..end]),
        None => command.into(),
    }
}
