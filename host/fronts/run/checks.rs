//! The stop at `checks`: confirming the commands, consent to having no sandbox, and a command that fails on the base.

use super::{Conversation, Turn};
use crate::app::lifecycle::Flags;
use crate::model::lifecycle::{Checks, ChecksNeed, ResolveChoice, TaskStatus};

const EDIT: (&str, &str) = ("edit", "edit them for this project");
const NONE: (&str, &str) = ("none", "go on with no checks");

impl Conversation<'_> {
    pub(super) fn checks(&mut self, status: &TaskStatus) -> Turn {
        let checks = &status.checks;
        let choices = match checks.needs {
            Some(ChecksNeed::Mending) => {
                let mut choices = vec![("retry", "try again"), EDIT, ("base", "start from another commit")];
                choices.extend(
                    (!checks.has_failed_setup()).then_some(("allow", "allow it, as this task is to mend it")),
                );
                choices
            }
            Some(ChecksNeed::ConsentToNoSandbox) => vec![("yes", "run them unconfined"), NONE],
            _ if checks.commands.is_empty() => vec![("edit", "enter this project's commands"), NONE],
            _ => vec![("yes", "run these, also for this project's later tasks"), EDIT, NONE],
        };
        let flags = match self.choose(&choices)? {
            "allow" => return Ok(self.lifecycle.resolve(ResolveChoice::Allow, None, None).map(drop)?),
            "yes" if checks.needs == Some(ChecksNeed::ConsentToNoSandbox) => {
                Flags { sandbox: Some(false), ..Flags::default() }
            }
            "yes" => Flags::confirming(checks.commands.clone()),
            "edit" => Flags::confirming(self.edited(&checks.commands)?),
            "none" => Flags { no_checks: true, ..Flags::default() },
            "base" => Flags { base_ref: Some(self.text("A branch, a tag or a commit")?), ..Flags::default() },
            _ => return Ok(self.lifecycle.resolve(ResolveChoice::Retry, None, None).map(drop)?),
        };
        Ok(self.lifecycle.adjust(&flags).map(drop)?)
    }

    fn edited(&mut self, old: &Checks) -> Turn<Checks> {
        self.screen.faint("Edit each line. An empty one drops its command.");
        self.screen.faint("The set-up, which installs what the checks need:");
        let setup =
            Some(self.read(old.setup.as_deref().unwrap_or_default())?).filter(|setup| !setup.is_empty());
        Ok(Checks {
            setup,
            checks: self.edited_list("check", &old.checks)?,
            lints: self.edited_list("lint", &old.lints)?,
        })
    }

    fn edited_list(&mut self, noun: &str, old: &[String]) -> Turn<Vec<String>> {
        let mut new = Vec::new();
        for command in old {
            self.screen.faint(&format!("A {noun}:"));
            new.extend(Some(self.read(command)?).filter(|command| !command.is_empty()));
        }
        loop {
            self.screen.faint(&format!("A new {noun}, or Enter for none:"));
            match self.read("")? {
                command if command.is_empty() => return Ok(new),
                command => new.push(command),
            }
        }
    }
}
