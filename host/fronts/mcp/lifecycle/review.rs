//! The user's consent to the review of a branch. The checks run that branch's code, outside the lead's own sandbox.

use super::background::{Part, at_work};
use super::consent::{Terms, Wish};
use super::opening::{TaskName, Tasks, inside_the_project};
use crate::app::lifecycle::{Flags, Lifecycle};
use crate::app::worktree::repository::Repository;
use crate::base::error::{Error, Result};
use crate::base::text::one_line;
use crate::fronts::mcp::calls::arguments;
use crate::fronts::mcp::inputs::given;
use crate::fronts::terminal::messages;

arguments! {
    pub struct ReviewBranch {
        /// The follow-up whose brief has the requirements, or a name for a new task.
        #[serde(default)]
        task: TaskName,
        /// Another brief, by its path from the project's root.
        brief: Option<String>,
        /// Without a brief: what the branch is to do, in the user's words.
        about: Option<String>,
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

    /// A brief or a description starts its task, as in `run`. That makes no call and runs no code, so it needs no
    /// consent, and the user's command then has only the task to name.
    fn open(&self, tasks: &Tasks) -> Result<Lifecycle<'static>> {
        let flags = Flags {
            brief: given(&self.brief).map(|path| inside_the_project(&tasks.project, path)).transpose()?,
            about: given(&self.about).map(String::from),
            ..Flags::default()
        };
        match (&flags.brief, &flags.about) {
            (None, None) => return tasks.open(self.task.typed(), &messages::warn),
            (Some(_), Some(_)) => return Err(Error::usage("Give at most one of brief and about.")),
            _ => {}
        }
        // A branch that cannot be reviewed leaves no task behind.
        Repository::around(&tasks.project.root)?.foreign_branch(&self.head, given(&self.base_ref))?;
        let named = self.task.typed().and_then(|_| tasks.find(&self.task).ok());
        if let Some(task) = named.filter(|task| tasks.background.course_of(task).is_working()) {
            return Err(at_work(&task));
        }
        Ok(Lifecycle::start(&tasks.project, self.task.typed(), &flags, &messages::warn)?.0)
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
