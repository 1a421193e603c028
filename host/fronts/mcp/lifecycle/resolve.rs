//! The `resolve` tool. Only `allow` lets something pass that okstra would stop, so only that needs the user's form.

use rmcp::model::CallToolResponse;

use super::answers::Decision;
use super::consent::{self, Terms, Wish};
use super::opening::{TaskName, deciding};
use crate::app::lifecycle::Lifecycle;
use crate::base::error::{Error, Result};
use crate::base::text::shell_word;
use crate::fronts::mcp::calls::{self, ToolCall, arguments};
use crate::fronts::mcp::inputs::given;
use crate::fronts::wording::changes::indented;
use crate::fronts::wording::lifecycle as wording;
use crate::model::lifecycle::{ChecksNeed, ResolveChoice};

arguments! {
    pub struct Resolve {
        #[serde(default)]
        task: TaskName,
        /// To try again what failed; to allow a check to fail on the base, as the task is to mend it; or to plan anew.
        #[schemars(extend("enum" = ["retry", "allow", "replan"]))]
        choice: String,
        /// What the workers should know, or the user's reason.
        text: Option<String>,
    }
}

pub async fn resolve(call: ToolCall<'_>) -> Result<CallToolResponse> {
    let Resolve { task, choice, text } = calls::read(&call)?;
    let choice = match choice.parse()? {
        ResolveChoice::Allow => return consent::ask::<Resolve>(call).await,
        choice @ (ResolveChoice::Retry | ResolveChoice::Replan) => choice,
    };
    let record = move |lifecycle: &Lifecycle| {
        Ok(Decision::recorded("The choice is recorded.", lifecycle.resolve(choice, given(&text))?.status))
    };
    call.service.blocking(move |project| deciding(project, task.typed(), record)).await.map(calls::answered)
}

impl Wish for Resolve {
    fn task(&self) -> &TaskName {
        &self.task
    }

    fn terms(&self, lifecycle: &Lifecycle) -> Result<Terms> {
        allowing(lifecycle, given(&self.text).map(String::from))
    }
}

/// It refuses wherever the form could not show what would be allowed.
fn allowing(lifecycle: &Lifecycle, reason: Option<String>) -> Result<Terms> {
    let status = lifecycle.status()?;
    let refuse = |message: &str| Err(Error::new("nothing-to-resolve", message));
    if status.checks.needs != Some(ChecksNeed::Mending) {
        return refuse("Only a check that fails on the base can be allowed, and the task waits for none.");
    }
    if status.checks.has_failed_setup() {
        return refuse(
            "The set-up has failed, and no check can run without it. confirm_checks takes another.",
        );
    }
    let recorded_reason =
        reason.as_deref().map(|it| format!("\nYour reason is recorded as: {}", indented(it)));
    let text_flag = reason.as_deref().map(|reason| format!(" --text={}", shell_word(reason)));
    Ok(Terms {
        review: format!(
            "Let {} go on, though these checks fail before any change?\n\n{}\n\nThe task is then to mend them, and \
             they must pass in the end.{}",
            status.task_key.shown(),
            wording::details(&status),
            recorded_reason.unwrap_or_default()
        ),
        agreement: "Allow these checks to fail on the base",
        verb: "task resolve",
        flags: format!("--choice allow{}", text_flag.unwrap_or_default()),
        grant: Box::new(move |lifecycle| {
            Ok(lifecycle.resolve(ResolveChoice::Allow, reason.as_deref())?.status)
        }),
    })
}
