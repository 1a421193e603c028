//! Turns what the user typed for `run` into the component's request.

use std::path::PathBuf;

use crate::app::prepare::read_brief;
use crate::app::worktree::repository::Repository;
use crate::base::disk;
use crate::base::error::Result;
use crate::base::text::same_name;
use crate::client::project::Project;
use crate::model::WorkerChoice;
use crate::model::lifecycle::{ANY_CRITIC, Checks, Request};
use crate::workers::{Spec, Workers};

/// Each choice that is left out stays as the task has it.
#[derive(Clone, Default, PartialEq)]
pub struct Flags {
    pub brief: Option<PathBuf>,
    pub about: Option<String>,
    pub workers: Vec<String>,
    pub editor: Option<String>,
    pub executor: Option<String>,
    pub critic: Option<String>,
    pub category: Option<String>,
    pub max_calls: Option<u32>,
    pub base_ref: Option<String>,
    pub checks: Vec<String>,
    pub lints: Vec<String>,
    pub setup: Option<String>,
    pub accept_checks: bool,
    pub no_checks: bool,
    pub sandbox: Option<bool>,
    pub from: Option<String>,
    pub fix_cycle: bool,
    /// The branch that `okstra review` judges. `base_ref` then says where it forked, and is not the task's base.
    pub review_head: Option<String>,
    /// The group of stages to verify.
    pub verified_stages: Vec<u32>,
}

fn choice(spec: Spec) -> WorkerChoice {
    WorkerChoice { provider: spec.name, model: spec.model }
}

impl Flags {
    /// Consent to the very commands that the user saw. A kind of which they saw none is given as one empty text, as
    /// in `--lint ''`. Left out, it would stand for whatever has been proposed meanwhile.
    pub fn confirming(Checks { setup, checks, lints }: Checks) -> Self {
        if setup.is_none() && checks.is_empty() && lints.is_empty() {
            return Self { no_checks: true, ..Self::default() };
        }
        let blank_if_none = |list: Vec<String>| if list.is_empty() { vec![String::new()] } else { list };
        let (checks, lints) = (blank_if_none(checks), blank_if_none(lints));
        Self { setup: Some(setup.unwrap_or_default()), checks, lints, accept_checks: true, ..Self::default() }
    }

    pub(super) fn request(&self, project: &Project) -> Result<Request> {
        let known = Workers::load(&disk::home()?, &project.root)?;
        let named = |typed: &String| known.spec(typed).map(choice);
        let named_or_none = |typed: &String| known.editor(typed).map(choice);
        let critic = |typed: &String| {
            let any = WorkerChoice { provider: ANY_CRITIC.into(), model: None };
            if same_name(typed, ANY_CRITIC) { Ok(any) } else { named_or_none(typed) }
        };
        let base = |revision: &String| Repository::around(&project.root)?.base(revision);
        let review =
            |head: &String| Repository::around(&project.root)?.foreign_branch(head, self.base_ref.as_deref());
        Ok(Request {
            brief: self.brief.as_ref().map(|path| read_brief(project, path)).transpose()?,
            about: self.about.clone(),
            workers: self.workers.iter().map(named).collect::<Result<_>>()?,
            default_workers: known.default_roster().into_iter().map(choice).collect(),
            editor: self.editor.as_ref().map(named_or_none).transpose()?,
            default_editor: known.configured_editor().map(choice),
            executor: self.executor.as_ref().map(named).transpose()?,
            critic: self.critic.as_ref().map(critic).transpose()?,
            rounds: Some(known.rounds()),
            category: self.category.as_deref().map(str::parse).transpose()?,
            max_calls: self.max_calls,
            base: self.base_ref.as_ref().filter(|_| self.review_head.is_none()).map(base).transpose()?,
            checks: self.checks.clone(),
            lints: self.lints.clone(),
            setup: self.setup.clone(),
            accept_checks: self.accept_checks,
            no_checks: self.no_checks,
            sandbox: self.sandbox,
            from: self.from.as_deref().map(str::parse).transpose()?,
            fix_cycle: self.fix_cycle,
            review: self.review_head.as_ref().map(review).transpose()?,
        })
    }
}
