//! The tools that take a task from its brief to its hand-off.
//!
//! The lead passes on what the user answers, selects or rejects. What lets okstra run a command, spend more, pass over a
//! failure or send a commit, and the approval of a plan, goes through the user's own form: see `consent`.

mod answers;
mod background;
mod checks;
mod consent;
mod decisions;
mod handoff;
mod job;
mod onward;
mod opening;
mod permissions;
mod resolve;
mod review;
mod run;
mod waive;

use rmcp::handler::server::tool::ToolRoute;
use rmcp::model::ToolAnnotations;
use schemars::JsonSchema;

use self::answers::{Decision, Standing};
pub use self::background::Background;
use self::opening::at_once;
use super::calls::ToolCall;
use super::route::{self, Answering};
use super::{Server, refusals};

/// A tool whose refusals name a task's tools, and not a discussion's.
fn tool<Arguments: JsonSchema, Answer: JsonSchema>(
    name: &'static str,
    hints: &ToolAnnotations,
    description: &'static str,
    answer: for<'a> fn(ToolCall<'a>) -> Answering<'a>,
) -> ToolRoute<Server> {
    route::tool::<Arguments, Answer>(name, hints, description, move |call| {
        let answering = answer(call);
        Box::pin(async { Ok(answering.await.unwrap_or_else(refusals::refused_in_task)) })
    })
}

/// In the order in which a lead needs them.
pub fn routes() -> Vec<ToolRoute<Server>> {
    let appends = route::appends();
    let reads = appends.clone().read_only(true);
    vec![
        tool::<run::Run, Standing>(
            "run",
            &appends.clone().idempotent(false).open_world(true),
            "At the user's wish, starts or resumes a task: workers plan, build and verify it. It spends model \
             tokens and stops where the user must decide; follow nextTool with nextArguments. The work outlives \
             the call: while the answer says working, call run again to follow it.",
            |call| Box::pin(run::run(call)),
        ),
        tool::<opening::Which, Standing>(
            "stop",
            &appends,
            "Ends the work that run or hand_off has begun. Finished work is kept, and run resumes it.",
            |call| Box::pin(at_once(call, run::stop)),
        ),
        tool::<opening::Which, Standing>(
            "task_status",
            &reads,
            "Says where a task stands, and what it waits for. For a discussion, call status.",
            |call| Box::pin(at_once(call, opening::status)),
        ),
        tool::<checks::ConfirmChecks, Decision>(
            "confirm_checks",
            &appends,
            "Asks the user, in a form, which commands okstra may run as the project's checks: the proposed ones, \
             or those that you name in their place.",
            |call| Box::pin(consent::ask::<checks::ConfirmChecks>(call)),
        ),
        tool::<decisions::Answer, Decision>(
            "answer_task",
            &appends,
            "Records the user's answer to a task's question. Give either text or option. Never answer for the user.",
            |call| Box::pin(at_once(call, decisions::Answer::run)),
        ),
        tool::<decisions::Select, Decision>(
            "select_option",
            &appends,
            "Records which of a task's options the user wants planned. Never choose for the user.",
            |call| Box::pin(at_once(call, decisions::Select::run)),
        ),
        tool::<permissions::Approve, Decision>(
            "approve_plan",
            &appends,
            "Asks the user, in a form, to approve the plan. inspect reads it.",
            |call| Box::pin(consent::ask::<permissions::Approve>(call)),
        ),
        tool::<decisions::Reject, Decision>(
            "reject_plan",
            &appends,
            "Records that the user rejects the plan, with their words. The next run plans again.",
            |call| Box::pin(at_once(call, decisions::Reject::run)),
        ),
        tool::<resolve::Resolve, Decision>(
            "resolve",
            &appends,
            "Records the user's choice after a worker, a check, a stage's gate, a merge or a verdict has failed. \
             allow is put to them in a form. For other workers call run, and for other commands confirm_checks.",
            |call| Box::pin(resolve::resolve(call)),
        ),
        tool::<decisions::ReviewImpact, Decision>(
            "review_impact",
            &appends,
            "Records the user's choice when a newer revision affects the task. Show them the details first.",
            |call| Box::pin(at_once(call, decisions::ReviewImpact::run)),
        ),
        tool::<permissions::RaiseBudget, Decision>(
            "raise_budget",
            &appends,
            "Asks the user, in a form, to raise the task's limit on calls.",
            |call| Box::pin(consent::ask::<permissions::RaiseBudget>(call)),
        ),
        tool::<waive::Waive, Decision>(
            "waive",
            &appends,
            "Asks the user, in a form, to accept either a requirement that is not shown to be met, or a defect. A \
             failing command cannot be waived.",
            |call| Box::pin(consent::ask::<waive::Waive>(call)),
        ),
        tool::<handoff::HandOff, Decision>(
            "hand_off",
            &appends.clone().open_world(true),
            "Asks the user, in a form, to keep or push the accepted commit, or to open a pull request. Never push \
             yourself.",
            |call| Box::pin(consent::ask::<handoff::HandOff>(call)),
        ),
        tool::<review::ReviewBranch, Decision>(
            "review_branch",
            &appends,
            "Asks the user, in a form, to have anybody's branch judged against a task's requirements, since the \
             checks run its code. Then follow nextTool.",
            |call| Box::pin(consent::ask::<review::ReviewBranch>(call)),
        ),
        tool::<opening::Which, Decision>(
            "clean_task",
            &appends.clone().destructive(true),
            "At the user's wish, removes the task's worktrees. It refuses where one has unsaved work, and keeps the \
             branches.",
            |call| Box::pin(at_once(call, decisions::clean)),
        ),
    ]
}
