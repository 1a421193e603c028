//! Who works on a task, and within which budget. What a request leaves out stays as it was.

use crate::base::error::{Error, Result};
use crate::base::wit::Worker;
use crate::engine::roster;
use crate::model::lifecycle::{ANY_CRITIC, Request, Roster, Settings};
use crate::model::{Member, NO_EDITOR, WorkerChoice};

impl Roster {
    /// The analysers that reason, which is all but scout.
    pub fn models(&self) -> impl Iterator<Item = &Member> {
        self.analysers.iter().filter(|member| !roster::is_scout(&member.provider))
    }

    /// All the analysers but the one that wrote the plan.
    pub fn plan_verifiers(&self, editor: &Member) -> Vec<&Member> {
        let planner = self.models().find(|it| (&it.provider, &it.model) == (&editor.provider, &editor.model));
        self.models().filter(|member| Some(*member) != planner).collect()
    }
}

fn chosen(choice: &WorkerChoice) -> Worker {
    Worker { provider: choice.provider.clone(), model: choice.model.clone() }
}

fn worker(member: &Member) -> Worker {
    Worker { provider: member.provider.clone(), model: member.model.clone() }
}

fn no_model() -> Error {
    Error::new("invalid-roster", "Planning needs a model, and scout only searches.")
        .hint("Install Claude Code, Codex or Gemini CLI, or add a worker of your own to config.toml.")
        .hint("Then name it with --worker. `okstra doctor` lists the workers that this machine has.")
}

/// An analyser who stays keeps its id, because its replies are filed under that.
fn analysers(named: &[WorkerChoice], earlier: &[Member]) -> Result<Vec<Member>> {
    let stays =
        |old: &&Member| named.iter().any(|it| (&it.provider, &it.model) == (&old.provider, &old.model));
    let staying: Vec<_> = earlier.iter().filter(stays).map(|old| old.id.as_str()).collect();
    roster::analysers(named.iter().map(chosen).collect(), earlier, &staying)
}

pub fn after(old: Option<&Settings>, request: &Request) -> Result<Settings> {
    let analysers = match old {
        Some(old) if request.workers.is_empty() => old.roster.analysers.clone(),
        _ => {
            let named = if request.workers.is_empty() { &request.default_workers } else { &request.workers };
            analysers(named, old.map_or(&[], |old| &old.roster.analysers))?
        }
    };
    let models: Vec<_> = analysers.iter().filter(|it| !roster::is_scout(&it.provider)).map(worker).collect();
    let (first, last) = models.first().zip(models.last()).ok_or_else(no_model)?;

    let named_editor = request.editor.as_ref().or(request.default_editor.as_ref().filter(|_| old.is_none()));
    let merges = named_editor.map_or(old.is_none_or(|old| old.merges), |editor| editor.provider != NO_EDITOR);
    let editor = match named_editor {
        Some(editor) => merges.then(|| chosen(editor)),
        None => old.filter(|old| old.editor_is_chosen).map(|old| worker(&old.roster.editor)),
    };
    let earlier_executor =
        || old.filter(|old| old.executor_is_chosen).map(|old| worker(&old.roster.executor));
    let executor = request.executor.as_ref().map(chosen).or_else(earlier_executor);
    let critic = match &request.critic {
        Some(critic) if critic.provider == NO_EDITOR => None,
        Some(critic) if critic.provider == ANY_CRITIC => Some(last.clone()),
        Some(critic) => Some(chosen(critic)),
        None => old.and_then(|old| old.roster.critic.as_ref()).map(worker),
    };
    Ok(Settings {
        editor_is_chosen: editor.is_some(),
        executor_is_chosen: executor.is_some(),
        roster: Roster {
            editor: roster::editor(editor.unwrap_or_else(|| first.clone()))?,
            executor: roster::in_role(executor.unwrap_or_else(|| first.clone()), "executor")?,
            critic: critic.map(|critic| roster::in_role(critic, "critic")).transpose()?,
            analysers,
        },
        merges,
        // Only the configuration gives the rounds, and a teammate's must not change a task that is under way.
        rounds: old
            .map_or_else(|| roster::require_rounds(request.rounds.unwrap_or(1)), |old| Ok(old.rounds))?,
        category: request.category.or(old.and_then(|old| old.category)),
        max_calls: request.max_calls.or(old.and_then(|old| old.max_calls)),
    })
}
