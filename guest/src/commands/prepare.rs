//! Preparing runs: of a discussion from its start input, and of a follow-up from its brief or plan.

use serde_json::json;

use crate::bindings::exports::okstra::discussion::tasks::DiscussionRun;
use crate::error::{Error, Result, Tolerant};
use crate::followup::links::{Links, Target};
use crate::followup::standing;
use crate::followup::validate::{self, Pin};
use crate::io::{Folder, Host};
use crate::names::{TaskKey, TypedKey};
use crate::records::{Start, StartForm};
use crate::revision::{Content, Revision};
use crate::rules::{Outcome, inputs, roster};
use crate::runs::{self, Manifest, Plan, TaskType};
use crate::session::{Call, Session, task_folder};
use crate::text::{self, block_quote};
use crate::views::draft::next_command;
use crate::views::draft_text::{self, Audience};
use crate::{tasks, views};

const INPUT_FILE: &str = "discussion/input.md";
const MOST_ROUNDS: u32 = 3;

/// None continues the discussion.
fn classify_start(session: &Session, typed: &str) -> Result<Option<Start>> {
    let (typed, task) = (text::accept("start input", typed.into())?, &session.state.task);
    let word = Some(typed.trim()).filter(|word| !word.contains(char::is_whitespace));
    if let Some(url) =
        word.filter(|word| ["http://", "https://"].iter().any(|scheme| text::fold(word).starts_with(scheme)))
    {
        return Ok(Some(Start { form: StartForm::Link, text: url.into(), content: None }));
    }
    let (source, path) = (Folder::source(session.host)?, typed.trim().trim_start_matches("./"));
    if source.exists(path).if_sound()? == Some(true) {
        let content = text::accept("start file", source.text(path, text::LIMIT)?.unwrap_or_default())?;
        return Ok(Some(Start { form: StartForm::Link, text: path.into(), content: Some(content) }));
    }
    let refuse = |message: String| {
        Err(Error::new("invalid-start", message).hint("Give a description, a project file or a URL."))
    };
    let is_another_task = |key: &TypedKey| {
        let named = |group| TaskKey { project: task.project.clone(), group, task: key.task.clone() };
        let found = key
            .group
            .clone()
            .map(|group| tasks::find_folder(&Folder::store(session.host, None)?, &named(group)));
        found.transpose().map(|folder| key.project.is_some() || folder.flatten().is_some())
    };
    match word.and_then(|word| TypedKey::parse(word).ok()) {
        Some(key) if key.matches(task) && (key.group.is_some() || session.log.count() > 0) => {
            match session.log.count() {
                0 => refuse(format!("{task} has no discussion to continue.")),
                _ => Ok(None),
            }
        }
        Some(key) if is_another_task(&key)? => {
            refuse(format!("{} names another task's discussion, and this is {task}.", typed.trim()))
        }
        _ => Ok(Some(Start { form: StartForm::Description, text: typed, content: None })),
    }
}

fn plan_discussion(session: &Session, request: &DiscussionRun) -> Result<(Manifest, Option<Start>)> {
    let (state, last) = (&session.state, runs::latest(&session.folder, TaskType::Discussion)?);
    let start = classify_start(session, &request.start)?;
    if start.is_some() {
        state.require_draft()?;
    }
    if !(1..=MOST_ROUNDS).contains(&request.rounds) {
        let message = format!("A cycle has 1 to {MOST_ROUNDS} rounds of refutation, not {}.", request.rounds);
        return Err(Error::new("invalid-roster", message));
    }
    let mut run = Manifest::next(&session.folder, &state.task, TaskType::Discussion, &session.call.now)?;
    run.workers = match &last {
        _ if !request.workers.is_empty() => roster::analysers(state, request.workers.clone())?,
        Some(last) => last.workers.clone(),
        None => roster::analysers(state, request.default_workers.clone())?,
    };
    if let Some(last) = last {
        (run.lead, run.report_writer) = (last.lead, last.report_writer);
    }
    run.lead = request.lead.as_deref().map_or(Ok(run.lead), str::parse)?;
    run.report_writer =
        request.report_writer.clone().map(roster::report_writer).transpose()?.or(run.report_writer);
    run.rounds = request.rounds;
    run.input_path = Some(state.task.path(INPUT_FILE));
    Ok((run, start))
}

pub fn discussion(host: &dyn Host, call: &Call, request: DiscussionRun) -> Result<String> {
    // DS-9: taking the lock makes the task's folder, so a refusal must come before it.
    plan_discussion(&Session::read(host, call)?, &request)?;
    let mut session = Session::write(host, call)?;
    if !request.workers.is_empty() {
        super::cycles::keep_finished_research(&mut session)?;
    }
    let (run, start) = plan_discussion(&session, &request)?;
    let typed = start.as_ref().map_or(call.task.clone(), |start| start.text.clone());
    let this_run = start
        .as_ref()
        .and_then(|start| Some(format!("{typed}\n\n{}", start.content.as_ref()?)))
        .unwrap_or(typed.clone());
    let inputs = json!({"discussionStart": typed, "workers": run.workers, "reportWriter": run.report_writer, "lead": run.lead});
    run.begin(&session.folder, &inputs)?;
    if let Some(Outcome::Append { author, event }) = start.map(|start| inputs::start(&session.state, start)) {
        session.commit(&run, vec![(author, event)])?;
    }
    let draft = draft_text::render(&session.state, &Content::of(&session.state), Audience::Person);
    session
        .folder
        .replace(INPUT_FILE, &format!("# Start input of this run\n\n{}\n{draft}", block_quote(&this_run)))?;
    let next = next_command(&session.state, &session.log.version());
    Ok(prepared(&run, json!({"runInputs": inputs, "phase": session.state.phase(), "next": next})))
}

fn prepared(run: &Manifest, mut more: serde_json::Value) -> String {
    more["taskKey"] = json!(run.task_key);
    more["taskType"] = json!(run.task_type);
    more["sequence"] = json!(run.sequence);
    more["runManifest"] = json!(run.path());
    more["inputPath"] = json!(run.input_path);
    more["workers"] = json!(run.workers);
    views::model(&more)
}

pub fn follow_up(
    host: &dyn Host,
    call: &Call,
    task_type: String,
    brief_path: String,
    brief: String,
) -> Result<String> {
    let ((task, folder), task_type) = (task_folder(host, call)?, task_type.parse()?);
    if task_type == TaskType::Discussion {
        return Err(Error::new("invalid-start", "A discussion starts without a brief.")
            .hint("Use --discussion-start."));
    }
    let brief = text::accept("brief", brief)?;
    let validation = validate::validate(&brief);
    if !validation.ok {
        return Err(Error::new(
            "invalid-brief",
            format!("{brief_path} is not a valid brief. {}", validation.problems.join(" ")),
        ));
    }
    if validation.pending {
        let flags = |pin: &Pin| format!("--follow-up {}", text::shell_word(pin.follow_up.as_str()));
        let hints = validation.pin.iter().map(|pin| pin.task.command("confirm-brief", flags(pin))).collect();
        let message = format!("{brief_path} is pending: the user has not answered its intent-check rows.");
        return Err(Error { hints, ..Error::new("brief-pending", message) });
    }
    let (mut warning, mut rewording) = (None, None);
    if let Some(pin) = &validation.pin {
        let checked = check_pin(host, call, &task, pin)?;
        rewording = checked.revision.and_then(|pinned| standing::rewording(&brief, &pinned, &pin.follow_up));
        warning = checked.warning;
    }

    let _lock = host.lock()?;
    let mut run = Manifest::next(&folder, &task, task_type, &call.now)?;
    let input_file = format!("runs/{task_type}/inputs/input-{:03}.md", run.sequence);
    let assignment = match task_type {
        TaskType::Planning => {
            "Plan the work that the brief below describes, and name each requirement's id where the plan meets it."
        }
        _ => "Find out what the brief below leaves open, starting with its open questions.",
    };
    let preface = "The user has confirmed its requirements and scope. Do not change them: where one proves wrong, say so, \
                   and the user will reopen the discussion.";
    let notice = rewording.as_ref().map(|told| block_quote(told) + "\n").unwrap_or_default();
    folder.replace(
        &input_file,
        &format!("# {task}: {task_type}\n\n{assignment} {preface}\n\n{notice}{brief}"),
    )?;
    (run.input_path, run.pin) = (Some(task.path(&input_file)), validation.pin);
    let mut inputs = json!({"taskBrief": brief_path});
    if let Some(Pin { task, revision_id, content_digest, requirement_ids, .. }) = &run.pin {
        inputs["discussionRevisionRef"] = json!({"task": task, "revisionId": revision_id, "contentDigest": content_digest, "requirementIds": requirement_ids});
    }
    run.begin(&folder, &inputs)?;
    let warnings: Vec<_> = warning.into_iter().chain(rewording).collect();
    Ok(prepared(&run, json!({"runInputs": inputs, "warnings": warnings})))
}

#[derive(Default)]
pub struct CheckedPin {
    revision: Option<Revision>,
    pub warning: Option<String>,
}

/// Holds a pin against its discussion, where that is in this project.
pub fn check_pin(host: &dyn Host, call: &Call, task: &TaskKey, pin: &Pin) -> Result<CheckedPin> {
    let folder = tasks::find_folder(&Folder::store(host, None)?, &pin.task)?;
    let recorded = folder.as_ref().map(tasks::recorded_key).transpose()?.flatten();
    let is_here = recorded.map_or(pin.task.project == task.project, |recorded| recorded == pin.task);
    let Some(folder) = folder.filter(|_| is_here) else {
        if pin.task.project != task.project {
            return Ok(CheckedPin::default());
        }
        let warning = format!("{} is not in this project, so the brief's pin was not checked.", pin.task);
        return Ok(CheckedPin { revision: None, warning: Some(warning) });
    };
    let discussion = Session::read_in(host, call, &pin.task, folder)?;
    let pinned = standing::pinned_revision(&discussion, pin)?;
    let links = Links::read(&discussion.folder, &pin.task)?;
    let targets: Vec<_> = links
        .current()
        .into_iter()
        .filter(|link| link.of.follow_up == pin.follow_up)
        .map(|link| &link.of)
        .collect();
    let is_this_task = |of: &&Target| match of.target_project_root {
        None => (&of.target.group, &of.target.task) == (&task.group, &task.task),
        Some(_) => of.target == *task,
    };
    if !targets.iter().any(is_this_task) {
        let keys = targets.iter().map(|of| &of.target);
        let linked = if targets.is_empty() { "no task".into() } else { text::join(keys, ", ") };
        return Err(Error::new(
            "wrong-target",
            format!("The follow-up {} is linked to {linked}, not to {task}.", pin.follow_up),
        )
        .hint(pin.task.command("links", "")));
    }
    let newer = discussion.state.publications.last().filter(|latest| latest.sequence > pinned.sequence);
    let warning = newer.map(|latest| {
        format!("The brief pins {}, and a newer revision exists: {}.", pinned.revision_id, latest.revision_id)
    });
    Ok(CheckedPin { revision: Some(pinned), warning })
}

pub fn add_plan(host: &dyn Host, call: &Call, plan: String) -> Result<String> {
    let ((task, folder), plan) = (task_folder(host, call)?, text::accept("plan", plan)?);
    let _lock = host.lock()?;
    let mut run = Manifest::next(&folder, &task, TaskType::Planning, &call.now)?;
    let file = Plan::file(run.sequence);
    folder.replace(&file, &plan)?;
    run.pin = runs::latest(&folder, TaskType::Planning)?.and_then(|last| last.pin);
    run.plan = Some(Plan {
        path: task.path(&file),
        digest: text::digest(plan),
        approved: false,
        approved_at: None,
        approved_by: None,
    });
    run.begin(&folder, &json!({"plan": task.path(&file)}))?;
    Ok(planned(&run, true))
}

pub fn approve_plan(host: &dyn Host, call: &Call) -> Result<String> {
    let (task, folder) = task_folder(host, call)?;
    let _lock = host.lock()?;
    let mut run = runs::all(&folder, TaskType::Planning)?
        .into_iter()
        .rfind(|run| run.plan.is_some())
        .ok_or_else(|| {
            Error::new("no-plan", format!("{task} has no plan."))
                .hint(format!("okstra plan add {} --file PLAN.md", task.shell_word()))
        })?;
    let unapproved = run.plan.as_mut().filter(|plan| !plan.approved);
    let created = unapproved.is_some();
    if let Some(plan) = unapproved {
        plan.text(&folder, run.sequence, &task)?;
        (plan.approved, plan.approved_at, plan.approved_by) =
            (true, Some(call.now.clone()), call.user_name.clone());
        run.save(&folder)?;
    }
    Ok(planned(&run, created))
}

fn planned(run: &Manifest, created: bool) -> String {
    let (path, approved) = run.plan.as_ref().map(|plan| (&plan.path, plan.approved)).unzip();
    prepared(run, json!({"planPath": path, "approved": approved, "created": created}))
}
