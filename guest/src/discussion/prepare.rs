//! Prepares a run of a discussion from its start input.

use super::draft_text::{self, Audience};
use super::inputs::statements;
use super::outcome::Outcome;
use super::readiness;
use super::research::cycles;
use super::session::Session;
use super::state::Discussion;
use crate::base::error::{Error, OkUnlessIo, Result};
use crate::base::secrets;
use crate::base::text::{self, block_quote};
use crate::base::wit::{Call, DiscussionRun, EditorChoice, Worker};
use crate::engine::{roster, runs};
use crate::model::{
    Content, DiscussionInputs, Manifest, Member, NO_EDITOR, PreparedDiscussion, Start, StartForm, TaskKey,
    TaskType, TypedKey,
};
use crate::store::io::{Folder, Host};
use crate::store::tasks;

const INPUT_FILE: &str = "discussion/input.md";

/// None where the start input is the task's own key, which continues its discussion.
fn classify_start(session: &Session, typed: &str) -> Result<Option<Start>> {
    let (typed, task) = (text::accept("start input", typed.into())?, &session.state.task);
    let word = Some(typed.trim()).filter(|word| !word.contains(char::is_whitespace));
    if let Some(url) =
        word.filter(|word| ["http://", "https://"].iter().any(|scheme| text::fold(word).starts_with(scheme)))
    {
        return Ok(Some(Start { form: StartForm::Link, text: url.into(), content: None }));
    }
    let (source, path) = (Folder::source(session.host)?, typed.trim().trim_start_matches("./"));
    let path = &source.spelling_on_disk(path)?;
    if source.exists(path).ok_unless_io()? == Some(true) {
        let content = text::accept("start file", source.text(path, text::LIMIT)?.unwrap_or_default())?;
        return Ok(Some(Start { form: StartForm::Link, text: path.into(), content: Some(content) }));
    }
    let refuse = |message: String| {
        Err(Error::new("invalid-start", message).hint("Give a description, a project file or a URL."))
    };
    let is_another_task = |key: &TypedKey| {
        let named = |group| TaskKey::new(task.project.clone(), group, key.task.clone());
        let found = key
            .group
            .clone()
            .map(|group| tasks::find_folder(&Folder::store(session.host, None)?, &named(group)));
        found.transpose().map(|folder| key.project.is_some() || folder.flatten().is_some())
    };
    let renamed = TaskKey::parse(&task.shown())?;
    match word.and_then(|word| TypedKey::parse(word).ok()) {
        Some(key)
            if (key.matches(task) || key.matches(&renamed))
                && (key.group.is_some() || session.log.count() > 0) =>
        {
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

/// The user's words are stored as they are, so a secret in them can only be pointed out.
fn secret_warning(start: &Start) -> Option<String> {
    let kinds = secrets::kinds(start.content.as_ref().unwrap_or(&start.text));
    (!kinds.is_empty()).then(|| {
        format!(
            "The start input seems to hold a secret ({}). It is now in the task's folder, which is meant to be \
             committed, and workers will read it. To take it back, delete that folder.",
            kinds.join(", ")
        )
    })
}

/// The workers of a cycle that was not finished keep their ids, since their results are carried over.
fn analysers(state: &Discussion, workers: Vec<Worker>) -> Result<Vec<Member>> {
    let Some(unfinished) = state.unclosed_cycle() else { return roster::analysers(workers, &[], &[]) };
    let authors: Vec<_> =
        state.results_of(unfinished).iter().map(|result| result.origin.author.as_str()).collect();
    roster::analysers(workers, &unfinished.roster, &authors)
}

/// A command worker may know only the first four duties, so it is never the editor by default.
fn choose_editor(run: &mut Manifest, last: Option<&Manifest>, choice: &EditorChoice) -> Result<()> {
    let member =
        |editor: &Worker| (editor.provider != NO_EDITOR).then(|| roster::editor(editor.clone())).transpose();
    let chosen_before = last.filter(|last| last.editor_is_chosen);
    run.editor_is_chosen = choice.named.is_some() || chosen_before.is_some();
    run.editor = match (&choice.named, chosen_before, &choice.configured) {
        (Some(editor), ..) | (None, None, Some(editor)) => member(editor)?,
        (None, Some(last), _) => last.editor.clone(),
        (None, None, None) => {
            let agent = run.workers.iter().find(|worker| choice.agents.contains(&worker.provider));
            let worker = agent.map(|it| Worker { provider: it.provider.clone(), model: it.model.clone() });
            worker.map(roster::editor).transpose()?
        }
    };
    Ok(())
}

fn next_run(
    session: &Session,
    request: &DiscussionRun,
    editor: Option<&EditorChoice>,
) -> Result<(Manifest, Option<Start>)> {
    let (state, last) = (&session.state, runs::latest(&session.folder, TaskType::Discussion)?);
    let start = classify_start(session, &request.start)?;
    if start.is_some() {
        state.require_draft()?;
    }
    roster::require_rounds(request.rounds)?;
    let mut run = Manifest::next(&session.folder, &state.task, TaskType::Discussion, &session.call.now)?;
    run.workers = match &last {
        _ if !request.workers.is_empty() => analysers(state, request.workers.clone())?,
        Some(last) => last.workers.clone(),
        None => analysers(state, request.default_workers.clone())?,
    };
    if let Some(choice) = editor {
        choose_editor(&mut run, last.as_ref(), choice)?;
    }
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

pub fn discussion(host: &dyn Host, call: &Call, request: DiscussionRun) -> Result<PreparedDiscussion> {
    prepare(host, call, request, None, false)
}

pub fn with_editor(
    host: &dyn Host,
    call: &Call,
    request: DiscussionRun,
    editor: EditorChoice,
) -> Result<PreparedDiscussion> {
    prepare(host, call, request, Some(&editor), false)
}

pub fn new_discussion(
    host: &dyn Host,
    call: &Call,
    request: DiscussionRun,
    editor: EditorChoice,
) -> Result<PreparedDiscussion> {
    prepare(host, call, request, Some(&editor), true)
}

/// A name that was free a moment ago may have gone to a command that started at the same time.
fn require_unused(session: &Session) -> Result<()> {
    if session.log.count() > 0 {
        return Err(Error::new("task-taken", format!("{} already has a discussion.", session.state.task)));
    }
    Ok(())
}

fn prepare(
    host: &dyn Host,
    call: &Call,
    request: DiscussionRun,
    editor: Option<&EditorChoice>,
    must_be_new: bool,
) -> Result<PreparedDiscussion> {
    // DS-9: taking the lock makes the task's folder, so a refusal must come before it.
    next_run(&Session::read(host, call)?, &request, editor)?;
    let mut session = Session::write(host, call)?;
    if must_be_new {
        require_unused(&session)?;
    }
    if !request.workers.is_empty() {
        cycles::keep_finished_research(&mut session)?;
    }
    let (run, start) = next_run(&session, &request, editor)?;
    let warnings =
        start.iter().flat_map(|start| [start.warning(), secret_warning(start)]).flatten().collect();
    let typed = start.as_ref().map_or(call.task.clone(), |start| start.text.clone());
    let this_run = start
        .as_ref()
        .and_then(|start| Some(format!("{typed}\n\n{}", start.content.as_ref()?)))
        .unwrap_or(typed.clone());
    let inputs = DiscussionInputs {
        discussion_start: typed,
        workers: run.workers.clone(),
        report_writer: run.report_writer.clone(),
        lead: run.lead,
    };
    run.begin(&session.folder, &inputs)?;
    if let Some(Outcome::Append { author, event }) =
        start.map(|start| statements::start(&session.state, start))
    {
        session.commit(&run, vec![(author, event)])?;
    }
    let draft =
        draft_text::render(&session.state, &Content::of(&session.state), Audience::Person, usize::MAX);
    session
        .folder
        .replace(INPUT_FILE, &format!("# Start input of this run\n\n{}\n{draft}", block_quote(&this_run)))?;
    let next = readiness::next(&session.state, &session.log.version());
    Ok(PreparedDiscussion {
        run: run.prepared(),
        editor: run.editor,
        run_inputs: inputs,
        warnings,
        phase: session.state.phase(),
        next,
    })
}
