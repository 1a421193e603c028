//! Prepares a run of a follow-up from its brief.

use super::brief::{tracking, validate};
use super::links::Links;
use crate::base::error::{Error, Result};
use crate::base::text::{self, block_quote};
use crate::base::wit::Call;
use crate::discussion::session::Session;
use crate::model::{
    BriefPin, BriefValidation, FollowUpInputs, Manifest, PreparedFollowUp, Revision, Selector, Step, Target,
    TaskKey, TaskType,
};
use crate::store::io::{Folder, Host};
use crate::store::tasks::{self, task_folder};

pub fn follow_up(
    host: &dyn Host,
    call: &Call,
    task_type: String,
    brief_path: String,
    brief: String,
) -> Result<PreparedFollowUp> {
    let ((task, folder), task_type) = (task_folder(host, call)?, TaskType::parse_prepared(&task_type)?);
    if task_type == TaskType::Discussion {
        return Err(Error::new("invalid-start", "A discussion starts without a brief.")
            .hint("Use --discussion-start."));
    }
    let brief = text::accept("brief", brief)?;
    let validation = require_usable(&brief_path, &brief)?;
    let (mut warning, mut rewording) = (None, None);
    if let Some(pin) = &validation.pin {
        let checked = check_pin(host, call, &task, pin)?;
        rewording = checked.revision.and_then(|pinned| tracking::rewording(&brief, &pinned, &pin.follow_up));
        warning = checked.warning;
    }

    let _lock = host.lock()?;
    let mut run = Manifest::next(&folder, &task, task_type, &call.now)?;
    let input_file = format!("runs/{task_type}/inputs/input-{:03}.md", run.sequence);
    let assignment = if task_type == TaskType::Planning {
        "Plan the work that the brief below describes, and name each requirement's id where the plan meets it."
    } else {
        "Find out what the brief below leaves open, starting with its open questions."
    };
    let preface = "The user has confirmed its requirements and scope. Do not change them: where one proves wrong, say so, \
                   and the user will reopen the discussion.";
    let notice = rewording.as_ref().map(|told| block_quote(told) + "\n").unwrap_or_default();
    folder.replace(
        &input_file,
        &format!("# {task}: {task_type}\n\n{assignment} {preface}\n\n{notice}{brief}"),
    )?;
    (run.input_path, run.pin) = (Some(task.path(&input_file)), validation.pin);
    let discussion_revision_ref = run.pin.as_ref().map(BriefPin::revision_ref);
    let inputs = FollowUpInputs { task_brief: brief_path, discussion_revision_ref };
    run.begin(&folder, &inputs)?;
    let warnings: Vec<_> = warning.into_iter().chain(rewording).collect();
    Ok(PreparedFollowUp { run: run.prepared(), run_inputs: inputs, warnings })
}

/// Refuses a brief that no work may start from.
pub fn require_usable(brief_path: &str, brief: &str) -> Result<BriefValidation> {
    let validation = validate::validate(brief);
    if !validation.ok {
        return Err(Error::new(
            "invalid-brief",
            format!("{brief_path} is not a valid brief. {}", validation.problems.join(" ")),
        ));
    }
    if validation.pending {
        let confirm = |pin: &BriefPin| {
            Step::ConfirmBrief { which: Selector::label(&pin.follow_up) }.of(&pin.task).command()
        };
        let hints = validation.pin.iter().map(confirm).collect();
        let message = format!("{brief_path} is pending: the user has not answered its intent-check rows.");
        return Err(Error { hints, ..Error::new("brief-pending", message) });
    }
    Ok(validation)
}

/// The discussion that a pin names, where that is in this project.
pub fn pinned_discussion<'a>(
    host: &'a dyn Host,
    call: &'a Call,
    task: &TaskKey,
    pin: &BriefPin,
) -> Result<Option<Session<'a>>> {
    let folder = tasks::find_folder(&Folder::store(host, None)?, &pin.task)?;
    let recorded = folder.as_ref().map(tasks::recorded_key).transpose()?.flatten();
    let is_here = recorded.map_or(pin.task.project == task.project, |recorded| recorded == pin.task);
    folder.filter(|_| is_here).map(|folder| Session::read_in(host, call, &pin.task, folder)).transpose()
}

impl Target {
    /// Whether the follow-up is this task of the project that makes the call.
    pub fn is_task(&self, task: &TaskKey) -> bool {
        match self.target_project_root {
            None => self.target.has_place_of(task),
            Some(_) => self.target == *task,
        }
    }
}

#[derive(Default)]
pub struct CheckedPin {
    pub revision: Option<Revision>,
    pub warning: Option<String>,
}

/// Checks a pin against its discussion, where that is in this project.
pub fn check_pin(host: &dyn Host, call: &Call, task: &TaskKey, pin: &BriefPin) -> Result<CheckedPin> {
    let Some(discussion) = pinned_discussion(host, call, task, pin)? else {
        if pin.task.project != task.project {
            return Ok(CheckedPin::default());
        }
        let warning = format!("{} is not in this project, so the brief's pin was not checked.", pin.task);
        return Ok(CheckedPin { revision: None, warning: Some(warning) });
    };
    let pinned = tracking::pinned_revision(&discussion, pin)?;
    let links = Links::read(&discussion.folder, &pin.task)?;
    let targets: Vec<_> = links
        .current()
        .into_iter()
        .filter(|link| link.of.follow_up == pin.follow_up)
        .map(|link| &link.of)
        .collect();
    if !targets.iter().any(|of| of.is_task(task)) {
        let keys = targets.iter().map(|of| &of.target);
        let linked = if targets.is_empty() { "no task".into() } else { text::join(keys, ", ") };
        return Err(Error::new(
            "wrong-target",
            format!("The follow-up {} is linked to {linked}, not to {task}.", pin.follow_up),
        )
        .suggest(Step::ShowLinks.of(&pin.task)));
    }
    let newer = discussion.state.publications.last().filter(|latest| latest.sequence > pinned.sequence);
    let warning = newer.map(|latest| {
        format!("The brief pins {}, and a newer revision exists: {}.", pinned.revision_id, latest.revision_id)
    });
    Ok(CheckedPin { revision: Some(pinned), warning })
}
