//! The user's consent to the review of a branch. The checks run that branch's code, outside the lead's own sandbox.

use super::background::Part;
use super::consent::{Terms, Wish};
use super::opening::TaskName;
use crate::app::lifecycle::Lifecycle;
use crate::base::error::Result;
use crate::base::text::one_line;
use crate::fronts::mcp::calls::arguments;
use crate::fronts::mcp::inputs::given;

arguments! {
    pub struct ReviewBranch {
        /// The follow-up whose brief has the requirements.
        #[serde(default)]
        task: TaskName,
        /// The branch or commit to judge.
        head: String,
        /// What it is to be merged into; by default the commit that is checked out, or else the main branch.
        base_ref: Option<String>,
    }
}

impl Wish for ReviewBranch {
    fn task(&self) -> &TaskName {
        &self.task
    }

    fn terms(&self, lifecycle: &Lifecycle) -> Result<Terms> {
        let branch = lifecycle.foreign_branch(&self.head, given(&self.base_ref))?;
        let (commit, fork) = (branch.head.commit.clone(), branch.fork.clone());
        // `run` names the commit, so that a branch which moves later brings no other code.
        let part = Part::Review(branch);
        Ok(Terms {
            review: format!(
                "Review {} against the requirements of {}?\n\n  Commit:     {commit}\n  Forked at:  {fork}\n\nThe checks \
                 that you have confirmed, or then confirm, run this commit's code in a fresh checkout. It can read \
                 your files and reach the network. Each reviewer spends model tokens.",
                one_line(&self.head),
                lifecycle.task.key.shown(),
            ),
            agreement: "Run the checks on this commit, and review it",
            verb: "review",
            flags: format!("--head {commit} --base-ref {fork}"),
            grant: Box::new(move |lifecycle, tasks| tasks.background.turn_to(&lifecycle.task, part)),
        })
    }
}
