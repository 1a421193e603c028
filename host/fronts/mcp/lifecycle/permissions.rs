//! The user's consent to a plan, and to a higher budget.

use super::consent::{Terms, Wish};
use super::opening::TaskName;
use crate::app::lifecycle::{Flags, Lifecycle};
use crate::base::error::{Error, Result};
use crate::base::text::{count, shell_word};
use crate::fronts::mcp::calls::arguments;
use crate::fronts::mcp::inputs::given;
use crate::model::lifecycle::Wait;

arguments! {
    pub struct Approve {
        #[serde(default)]
        task: TaskName,
        /// That of the plan which you showed the user.
        digest: Option<String>,
    }

    pub struct RaiseBudget {
        #[serde(default)]
        task: TaskName,
        /// The new limit on the task's calls in all. expectedCalls is usually enough.
        max_calls: u32,
    }
}

impl Wish for Approve {
    fn task(&self) -> &TaskName {
        &self.task
    }

    fn terms(&self, lifecycle: &Lifecycle) -> Result<Terms> {
        let status = lifecycle.status()?;
        // The component would refuse too, but only after the user had read the whole plan.
        if status.waits_for == Some(Wait::ImpactReview) {
            return Err(Error::new("impact-review", status.workflow.next_recommended_phase.rationale));
        }
        let shown = lifecycle.task.show_plan()?;
        if given(&self.digest).is_some_and(|digest| digest != shown.digest) {
            return Err(Error::new("stale-plan", "The plan is no longer the one that was shown."));
        }
        Ok(Terms {
            review: format!(
                "Approve this plan for {}?\n\n{}\n\nThe whole plan: {}",
                shown.task_key.shown(),
                shown.overview.trim(),
                shown.plan_path
            ),
            agreement: "Approve this plan, with the commands shown",
            verb: "plan approve",
            flags: format!("--digest {}", shell_word(&shown.digest)),
            grant: Box::new(move |lifecycle, _| lifecycle.approve(Some(&shown.digest)).map(drop)),
        })
    }
}

impl Wish for RaiseBudget {
    fn task(&self) -> &TaskName {
        &self.task
    }

    fn terms(&self, lifecycle: &Lifecycle) -> Result<Terms> {
        let (status, wanted) = (lifecycle.status()?, self.max_calls);
        let Some(limit) = status.max_calls.filter(|limit| *limit < wanted) else {
            return Err(Error::usage(format!("The task has no limit below {wanted}."))
                .hint("To set or lower the limit, call run with maxCalls."));
        };
        let flags = Flags { max_calls: Some(wanted), ..Flags::default() };
        Ok(Terms {
            review: format!(
                "Raise the limit of {} from {limit} to {wanted} calls?\n\nIt has made {}, and expects {} in all. \
                 Each call spends model tokens.",
                status.task_key.shown(),
                count(status.calls as usize, "call"),
                status.expected_calls
            ),
            agreement: "Raise the limit",
            verb: "run",
            flags: format!("--max-calls {wanted}"),
            grant: Box::new(move |lifecycle, _| lifecycle.adjust(&flags).map(drop)),
        })
    }
}
