//! `okstra review`: final verification of a branch that anybody wrote.

use clap::Args;

use super::arguments::Context;
use super::run::go_on;
use super::task_flags::TaskFlags;
use crate::app::lifecycle::{Flags, Going, Lifecycle};
use crate::base::error::Result;
use crate::base::text::shell_word;
use crate::fronts::run::Ending;
use crate::fronts::terminal::messages;
use crate::fronts::terminal::output::Output;
use crate::fronts::wording::lifecycle as wording;
use crate::model::lifecycle::Verdict;

#[derive(Args)]
#[command(
    after_help = "It runs the checks in a fresh checkout, and each analyser judges every requirement. It needs no plan,
and exits with 1 unless the branch is accepted.

Examples:
  okstra review limits-api --head feature/limits --check 'make test'
  okstra review --brief brief.md --head HEAD --base-ref origin/main --check 'make test'"
)]
// The task remembers these for a later `run`, and a review makes no use of them.
#[command(mut_args(|flag| {
    let is_unused = ["editor", "executor", "critic"].contains(&flag.get_id().as_str());
    if is_unused { flag.hide(true) } else { flag }
}))]
pub struct Arguments {
    /// A follow-up, whose brief has the requirements. Leave it out for the project's only one
    task: Option<String>,
    /// The branch or commit to judge
    #[arg(long, value_name = "REF")]
    head: String,
    /// What it is to be merged into; by default the commit that is checked out, or else the main branch
    #[arg(long, value_name = "REF")]
    base_ref: Option<String>,
    #[command(flatten)]
    flags: TaskFlags,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Output> {
        let base = self.base_ref.as_ref().map(|base| format!(" --base-ref {}", shell_word(base)));
        let flags_to_resume = format!("--head {}{}", shell_word(&self.head), base.unwrap_or_default());
        let flags = Flags { review_head: Some(self.head), base_ref: self.base_ref, ..self.flags.into() };
        let (lifecycle, started) =
            Lifecycle::start(&context.project()?, self.task.as_deref(), &flags, &messages::warn)?;
        wording::forecast_up_to("the verdict", &started).inspect(|forecast| messages::tell(forecast));
        let going = Going { accepts_checks: flags.accept_checks, ..Going::default() };
        let resume = started.task_key.lifecycle_command("review", flags_to_resume);
        let (Ending::Unasked(status) | Ending::Reached(status) | Ending::Left(status)) =
            go_on(&lifecycle, going, &resume, context)?;
        let text = format!("{}\n\n{}", wording::review(&status), wording::ways_on(&status));
        Ok(Output::of(&status, text).failing_if(status.verdict != Some(Verdict::Accepted)))
    }
}
