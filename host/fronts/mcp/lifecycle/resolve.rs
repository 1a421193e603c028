//! The `resolve` tool. Only `allow` lets something pass that okstra would stop, so only that needs the user's form.

use rmcp::model::CallToolResponse;

use super::answers::{Decision, Said};
use super::consent::{self, Terms, Wish};
use super::opening::{TaskName, Tasks, at_once};
use crate::app::lifecycle::Lifecycle;
use crate::base::error::{Error, Result};
use crate::base::text::{count, join, one_line, shell_word};
use crate::fronts::mcp::calls::{self, ToolCall, arguments};
use crate::fronts::mcp::inputs::given;
use crate::fronts::wording::changes::indented;
use crate::fronts::wording::{building, lifecycle as wording};
use crate::model::lifecycle::{ChecksNeed, GateFailure, ResolveChoice, StageRow, StageState, TaskStatus};

arguments! {
    pub struct Resolve {
        #[serde(default)]
        task: TaskName,
        /// retry tries again, or after a rejected verdict plans a stage that mends it. allow passes over what blocks a stage, or a check that fails on the base. replan plans anew.
        #[schemars(extend("enum" = ["retry", "allow", "replan"]))]
        choice: String,
        /// The blocked stage, where there are several.
        stage: Option<u32>,
        /// What the workers should know, the user's reason, or a commit message in place of one that git refused.
        text: Option<String>,
    }
}

pub async fn resolve(call: ToolCall<'_>) -> Result<CallToolResponse> {
    match calls::read::<Resolve>(&call)?.choice.parse()? {
        ResolveChoice::Allow => consent::ask::<Resolve>(call).await,
        ResolveChoice::Retry | ResolveChoice::Replan => at_once(call, Resolve::record).await,
    }
}

/// What the user is asked to allow.
struct Allowance {
    review: String,
    agreement: &'static str,
    stage: Option<u32>,
    failures: usize,
}

impl Resolve {
    fn record(self, tasks: &Tasks) -> Result<Decision> {
        tasks.deciding(self.task.typed(), |lifecycle| {
            lifecycle.resolve(self.choice.parse()?, given(&self.text), self.stage)?;
            Ok(Said::recorded("The choice is recorded."))
        })
    }

    /// It refuses wherever the form could not show what would be allowed.
    fn allowance(&self, status: &TaskStatus) -> Result<Allowance> {
        let is_meant =
            |row: &&StageRow| row.state == StageState::Blocked && self.stage.is_none_or(|id| id == row.id);
        let blocked: Vec<_> = status.stages.iter().filter(is_meant).collect();
        match blocked[..] {
            [row] => of_a_stage(status, row),
            [] if self.stage.is_none() && status.checks.needs == Some(ChecksNeed::Mending) => {
                of_the_base(status)
            }
            [] => Err(Error::new(
                "nothing-to-resolve",
                "Only what blocks a stage, or a check that fails on the base, can be allowed, and there is none. \
                 A verdict's requirements and defects are waived one by one.",
            )),
            _ => {
                let stages = join(blocked.iter().map(|row| row.id), ", ");
                Err(Error::new("ambiguous-stage", format!("The stages {stages} are blocked.")))
            }
        }
    }
}

impl Wish for Resolve {
    fn task(&self) -> &TaskName {
        &self.task
    }

    fn terms(&self, lifecycle: &Lifecycle) -> Result<Terms> {
        let Allowance { mut review, agreement, stage, failures } = self.allowance(&lifecycle.status()?)?;
        let (reason, mut flags) = (given(&self.text).map(String::from), "--choice allow".to_string());
        if let Some(stage) = stage {
            flags += &format!(" --stage {stage}");
        }
        flags += &format!(" --failures {failures}");
        if let Some(reason) = &reason {
            review += &format!("\nYour reason is recorded as: {}", indented(reason));
            flags += &format!(" --text={}", shell_word(reason));
        }
        Ok(Terms {
            review,
            agreement,
            verb: "task resolve",
            flags,
            grant: Box::new(move |lifecycle, _| {
                lifecycle.resolve(ResolveChoice::Allow, reason.as_deref(), stage).map(drop)
            }),
        })
    }
}

fn of_the_base(status: &TaskStatus) -> Result<Allowance> {
    if status.checks.has_failed_setup() {
        let message = "The set-up has failed, and no check can run without it. confirm_checks takes another.";
        return Err(Error::new("nothing-to-resolve", message));
    }
    let review = format!(
        "Let {} go on, though these checks fail before any change?\n\n{}\n\nThe task is then to mend them, and they \
         must pass in the end.",
        status.task_key.shown(),
        wording::details(status),
    );
    Ok(Allowance { review, agreement: "Allow these checks to fail on the base", stage: None, failures: 0 })
}

fn of_a_stage(status: &TaskStatus, row: &StageRow) -> Result<Allowance> {
    let Some(failure) = row.failure.as_ref().filter(|_| row.can_be_allowed) else {
        let gate = row.gate.map(|gate| format!(" at `{gate}`")).unwrap_or_default();
        return Err(Error::new(
            "cannot-allow",
            format!("Stage {} is blocked{gate}, which cannot be allowed.", row.id),
        ));
    };
    // A terminal lists only the first files or objections, but a yes covers them all.
    let items = failure.items.iter().map(|item| format!("- {item}"));
    let output = building::evidence(&GateFailure { items: Vec::new(), ..failure.clone() });
    let worktree = row.worktree.as_ref().map(|path| format!("Its worktree: {path}"));
    let lines = [failure.reason.clone()].into_iter().chain(items).chain(output).chain(worktree);
    let lines = lines.map(|line| format!("  {}", one_line(&line)));
    // The count makes the form stale once the stage has been built again, even if it fails in the same words.
    let review = format!(
        "Let stage {} of {} pass the gate `{}`, by which {}?\n\n{}\n{}\n\nThe stage has had {}. Its other gates still \
         apply, and the report says what you allowed.",
        row.id,
        status.task_key.shown(),
        failure.gate,
        building::demand(failure.gate),
        one_line(&row.title),
        join(lines, "\n"),
        count(row.failures, "failure"),
    );
    Ok(Allowance { review, agreement: "Allow what is shown", stage: Some(row.id), failures: row.failures })
}
