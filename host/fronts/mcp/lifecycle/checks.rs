//! The user's consent to the project's checks, to having none, or to running them without a sandbox.

use super::consent::{Terms, Wish};
use super::opening::TaskName;
use crate::app::lifecycle::{Flags, Lifecycle};
use crate::base::error::{Error, Result};
use crate::base::text::{join, one_line, shell_word};
use crate::fronts::mcp::calls::arguments;
use crate::fronts::wording::changes::indented;
use crate::model::lifecycle::{Checks, ChecksNeed, TaskStatus};

const CONFINED: &str = "They run in a sandbox, in a worktree of the task. They can read your files and reach the \
    network. If this machine has no sandbox, you are asked again.";
const UNCONFINED: &str = "They run WITHOUT A SANDBOX, with all your rights. So will the executor, and the commands \
    of a plan that you approve for this task.";

arguments! {
    pub struct ConfirmChecks {
        #[serde(default)]
        task: TaskName,
        /// Commands that run the project's tests.
        #[serde(default)]
        checks: Vec<String>,
        /// Linters, a formatter's check or a coverage threshold.
        #[serde(default)]
        lints: Vec<String>,
        /// The command that installs what they need into a fresh checkout.
        setup: Option<String>,
        /// Asks the user to go on with no checks at all.
        #[serde(default)]
        no_checks: bool,
    }
}

impl ConfirmChecks {
    fn named(&self) -> Checks {
        let given = |command: &String| Some(command.trim().to_string()).filter(|it| !it.is_empty());
        Checks {
            setup: self.setup.as_ref().and_then(given),
            checks: self.checks.iter().filter_map(given).collect(),
            lints: self.lints.iter().filter_map(given).collect(),
        }
    }
}

impl Wish for ConfirmChecks {
    fn task(&self) -> &TaskName {
        &self.task
    }

    fn terms(&self, lifecycle: &Lifecycle) -> Result<Terms> {
        let (status, named) = (lifecycle.status()?, self.named());
        // Consent goes through `start`, which would begin the task with a roster that nobody chose.
        if status.roster.is_none() {
            return Err(Error::new(
                "not-started",
                format!("{} has not been run yet.", status.task_key.shown()),
            ));
        }
        match (self.no_checks, named.is_empty()) {
            (true, true) => Ok(having_none(&status)),
            (true, false) => Err(Error::usage("noChecks does not go with checks, lints or setup.")),
            (false, false) => Ok(running(named, &status)),
            // The executor needs that consent even where there is no check.
            (false, true) if status.checks.needs == Some(ChecksNeed::ConsentToNoSandbox) => {
                Ok(running(status.checks.commands.clone(), &status))
            }
            (false, true) if status.checks.commands.is_empty() => Err(Error::usage("No check was proposed.")
                .hint("Ask the user how the project's tests are run, and give checks, or else noChecks.")),
            (false, true) => Ok(running(status.checks.commands.clone(), &status)),
        }
    }
}

fn having_none(status: &TaskStatus) -> Terms {
    let flags = Flags { no_checks: true, ..Flags::default() };
    Terms {
        review: format!(
            "Go on with no checks in {}?\n\nNothing will run the project's own tests, before or after the work.",
            status.task_key.shown()
        ),
        agreement: "Go on with no checks",
        verb: "run",
        flags: "--no-checks".into(),
        grant: Box::new(move |lifecycle, _| lifecycle.adjust(&flags).map(drop)),
    }
}

fn running(commands: Checks, status: &TaskStatus) -> Terms {
    let is_confined = status.checks.needs != Some(ChecksNeed::ConsentToNoSandbox);
    let review = describe(&commands, is_confined, status);
    // An earlier consent to having no sandbox was for other commands, and so is taken back.
    let flags = Flags { sandbox: Some(is_confined), ..Flags::confirming(commands) };
    let each = |flag: &str, commands: &[String]| {
        join(commands.iter().map(|command| format!("--{flag}={}", shell_word(command))), " ")
    };
    Terms {
        review,
        agreement: if is_confined { "Run these commands" } else { "Run these commands without a sandbox" },
        verb: "run",
        flags: format!(
            "{} {} {} {} {}",
            if flags.no_checks { "--no-checks" } else { "--accept-checks" },
            each("setup", flags.setup.as_slice()),
            each("check", &flags.checks),
            each("lint", &flags.lints),
            if is_confined { "--sandbox" } else { "--no-sandbox" }
        ),
        grant: Box::new(move |lifecycle, _| lifecycle.adjust(&flags).map(drop)),
    }
}

fn describe(commands: &Checks, is_confined: bool, status: &TaskStatus) -> String {
    let rows = commands.commands().map(|(role, command)| {
        let label = role.label();
        format!("  {label}: {}", indented(command))
    });
    let none =
        commands.checks.is_empty().then(|| "  No check: nothing will run the project's own tests".into());
    let links =
        status.checks.links.iter().map(|folder| format!("  Link: {}, from your checkout", one_line(folder)));
    format!(
        "Let okstra run these commands for {}?\n\n{}\n\n{}\nThey also become the checks of this project's later tasks.",
        status.task_key.shown(),
        join(rows.chain(none).chain(links), "\n"),
        if is_confined { CONFINED } else { UNCONFINED }
    )
}
