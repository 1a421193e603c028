//! Runs a set-up or a check on the base, and leaves the worktree's tracked files as the base has them.

use std::sync::atomic::AtomicBool;

use jiff::Timestamp;

use super::Lifecycle;
use crate::app::dispatch::Observer;
use crate::app::dispatch::installed::keep_transcript;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::home::checkouts::KnownWorktree;
use crate::model::lifecycle::{Command, CommandRole, CommandRun, Machine};
use crate::workers::ShellJob;

const LOGS: &str = "lifecycle/logs";
/// The component keeps the last lines of this.
const REPORTED_BYTES: usize = 32 << 10;
const LABEL_WIDTH: usize = 40;

impl Lifecycle<'_> {
    pub(super) fn run_command(
        &self,
        command: Command,
        confined: bool,
        machine: &Machine,
        observer: &dyn Observer,
        cancelled: &AtomicBool,
    ) -> Result<()> {
        let (mut worktree, is_setup) = (self.worktree_at_the_base()?, command.role == CommandRole::Setup);
        let stem = log_stem(&command.role.to_string());
        let before = worktree.changes()?.untracked;
        worktree.has_open_command = true;
        if is_setup {
            worktree.setup = None;
        }
        self.file.put(&worktree)?;

        let label = label(&command.command);
        observer.begin(&stem, &label, &command.role.to_string());
        let job = ShellJob { command: &command.command, worktree: &worktree.folder, confined };
        let ran = self.workers(machine)?.run_shell(&job, &|line| observer.update(&stem, line), cancelled)?;
        observer.end(&stem, if ran.passed { "passed" } else { &ran.ending }, ran.passed);
        keep_transcript(&self.task, &format!("{stem}.log"), &ran.output, observer);

        let after = worktree.changes()?;
        let patch = self.undo_changes(&worktree, &stem)?;
        if let Some((patch, first)) = patch.zip(after.tracked.first()).filter(|_| is_setup) {
            observer.note(&format!(
                "The set-up changed {}, such as {first}. The checks run on the base without that change, which is kept as {patch}.",
                text::count(after.tracked.len(), "tracked file")
            ));
        }
        // What a failed check has left must not make it pass the next time. What a passing one has, the next may need.
        if !ran.passed && !is_setup {
            worktree.remove_untracked(after.untracked.difference(&before));
        }
        if ran.passed && is_setup {
            worktree.setup = Some(command.command.clone());
        }
        worktree.has_open_command = false;
        let run = CommandRun {
            of: command,
            passed: ran.passed,
            ending: ran.ending,
            output: ran.output
                [ran.output.ceil_char_boundary(ran.output.len().saturating_sub(REPORTED_BYTES))..]
                .into(),
            log_path: Some(self.task.key.path(&format!("{stem}.log"))),
            leftovers: after.tracked.iter().chain(after.untracked.difference(&before)).cloned().collect(),
            protection: ran.protection.into(),
            elapsed_ms: ran.elapsed.as_millis() as u64,
        };
        let recorded = self.task.record_command(&run, machine);
        self.file.put(&worktree)?;
        match recorded {
            // The user has named other checks meanwhile.
            Err(error) if error.code == "not-owed" => Ok(()),
            recorded => recorded.map(drop),
        }
    }

    /// Whatever reads or runs in the worktree is to see the base, and nothing else.
    pub(super) fn worktree_at_the_base(&self) -> Result<KnownWorktree> {
        let known = self.file.read()?.worktree_of(&self.task.key).cloned();
        let mut worktree =
            known.ok_or_else(|| Error::new("component", "Work is due, and there is no worktree."))?;
        if worktree.has_open_command {
            self.undo_changes(&worktree, &log_stem("interrupted"))?;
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

fn log_stem(name: &str) -> String {
    format!("{LOGS}/{}-{name}", Timestamp::now().strftime("%Y%m%d-%H%M%S%.3f"))
}

fn label(command: &str) -> String {
    match command.char_indices().nth(LABEL_WIDTH) {
        Some((end, _)) => format!("{}…", &command[..end]),
        None => command.into(),
    }
}
