//! Runs a set-up or a check on the base, and leaves the worktree's tracked files as the base has them.

use std::sync::atomic::AtomicBool;

use jiff::Timestamp;

use super::Lifecycle;
use crate::app::dispatch::Observer;
use crate::app::dispatch::installed::keep_transcript;
use crate::base::error::{Error, Result};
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
        let known = self.file.read()?.worktree_of(&self.task.key).cloned();
        let mut worktree =
            known.ok_or_else(|| Error::new("component", "A command is due, and there is no worktree."))?;
        let stem = format!("{LOGS}/{}-{}", Timestamp::now().strftime("%Y%m%d-%H%M%S%.3f"), command.role);
        if worktree.has_open_command {
            self.undo_changes(&worktree, &format!("{stem}.interrupted.patch"))?;
        }
        worktree.require_untouched()?;
        let before = worktree.changes()?.untracked;
        worktree.has_open_command = true;
        worktree.setup.take_if(|_| command.role == CommandRole::Setup);
        self.file.put(&worktree)?;

        let label = label(&command.command);
        observer.begin(&stem, &label, &command.role.to_string());
        let job = ShellJob { command: &command.command, worktree: &worktree.folder, confined };
        let ran = self.workers(machine)?.run_shell(&job, &|line| observer.update(&stem, line), cancelled)?;
        observer.end(&stem, if ran.passed { "passed" } else { &ran.ending }, ran.passed);
        keep_transcript(&self.task, &format!("{stem}.log"), &ran.output, observer);

        let after = worktree.changes()?;
        self.undo_changes(&worktree, &format!("{stem}.patch"))?;
        let is_set_up = ran.passed && command.role == CommandRole::Setup;
        worktree.setup = if is_set_up { Some(command.command.clone()) } else { worktree.setup };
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

    /// The changes are kept as a patch, in case some of them are a person's.
    fn undo_changes(&self, worktree: &KnownWorktree, patch_file: &str) -> Result<()> {
        let patch = worktree.patch()?;
        if patch.is_empty() {
            return Ok(());
        }
        self.task.files()?.replace(patch_file, &patch, true)?;
        worktree.restore()
    }
}

fn label(command: &str) -> String {
    match command.char_indices().nth(LABEL_WIDTH) {
        Some((end, _)) => format!("{}…", &command[..end]),
        None => command.into(),
    }
}
