//! `error-zip`: one file for a bug report. Whatever cannot be read is noted in it, and stops nothing.

mod configuration;
mod contents;
mod files;
mod writing;

use std::path::Path;

use serde::Serialize;
use serde_json::json;

use self::configuration::Configuration;
use self::contents::Contents;
pub use self::contents::{Entry, LeftOut};
use super::{Discarded, audit, named_or_all};
use crate::base::error::{Error, Result};
use crate::base::{disk, text};
use crate::client::project::Project;
use crate::model::TaskAudit;
use crate::runtime::folder::Folder;
use crate::workers::Workers;
use crate::workers::secrets::Masker;

pub const NOTICE: &str = "Prompts, logs and records quote your source code and your own words, and name who wrote them. \
    Secrets are masked where okstra recognises them, and it can miss one. Read the files before you share them.";

#[derive(Default)]
pub struct Request<'a> {
    /// As the user typed it. None takes the tasks that have a failure, and the one that changed last.
    pub task: Option<&'a str>,
    /// A file or a folder. None writes under `OKSTRA_HOME`, where no commit can pick the file up.
    pub output: Option<&'a Path>,
    pub replace: bool,
    pub dry_run: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ErrorZip {
    /// Null in a dry run.
    pub path: Option<String>,
    pub size_bytes: u64,
    /// The folders of the tasks that it is about, from the store.
    pub tasks: Vec<String>,
    pub entries: Vec<Entry>,
    pub left_out: Vec<LeftOut>,
    pub notice: &'static str,
}

/// A task's folder, with its audit or the reason that it has none.
struct Subject {
    folder: String,
    audit: Result<TaskAudit>,
}

pub fn make(project: &Project, request: &Request) -> Result<ErrorZip> {
    let (home, store) = (disk::home()?, Folder::in_store(&project.root, "", false)?);
    let destination = writing::destination(request, &home)?;
    let subjects = subjects(project, &store, request.task)?;
    let configuration = Configuration::read(&home.join("config.toml"));
    let masker = Masker::for_sharing(configuration.secrets());

    let mut contents = Contents::new(&masker);
    contents.add_text("about.txt", &about(&home, project))?;
    contents.add_text("run-audit.json", &audits_as_json(&subjects))?;
    match configuration.without_secrets(&masker) {
        Ok(None) => {}
        Ok(Some(settings)) => contents.add_text("config.toml", &settings)?,
        Err(reason) => contents.leave_out("config.toml", &reason)?,
    }
    let findings = subjects.iter().flat_map(|it| &it.audit).flat_map(TaskAudit::all_findings);
    let named_logs: Vec<_> = findings.filter_map(|finding| finding.log_path.as_deref()).collect();
    let tasks: Vec<_> = subjects.iter().map(|it| it.folder.clone()).collect();
    let mut found = files::of_tasks(project, &store, &tasks);
    for (folder, reason) in &found.unreadable {
        contents.leave_out(folder, reason)?;
    }
    found.sort_by_worth(&named_logs);
    found.files.iter().try_for_each(|file| contents.add_stored(&store, &file.path))?;

    let packed = contents.pack()?;
    let path = (!request.dry_run).then(|| destination.write(&packed.bytes)).transpose()?;
    let (size_bytes, entries, left_out) = (packed.bytes.len() as u64, packed.entries, packed.left_out);
    let path = path.map(|path| path.to_string_lossy().into());
    Ok(ErrorZip { path, size_bytes, tasks, entries, left_out, notice: NOTICE })
}

fn subjects(project: &Project, store: &Folder, typed: Option<&str>) -> Result<Vec<Subject>> {
    let named = typed.map(|typed| project.task(Some(typed))).transpose();
    let mut subjects: Vec<_> = match named.and_then(|named| named_or_all(project, named, Discarded::LeftOut))
    {
        Ok(tasks) => tasks
            .iter()
            .map(|task| Subject {
                folder: task.folder().into(),
                audit: task.audit_runs(audit::is_working(task)),
            })
            .collect(),
        Err(error) if error.exit_status() == 3 => return by_folder_name(store, typed, error),
        Err(refusal) => return Err(refusal),
    };
    // A crash leaves no finding, so the task that changed last is taken even where another has an old failure.
    let last_change =
        |folder: &String| files::of_tasks(project, store, std::slice::from_ref(folder)).last_change(folder);
    let latest = subjects.iter().map(|it| it.folder.clone()).max_by_key(last_change);
    subjects
        .retain(|it| latest.as_ref() == Some(&it.folder) || !it.audit.as_ref().is_ok_and(|audit| audit.ok));
    Ok(subjects)
}

/// For a store in which the component finds no task at all. A task that the user has named still limits the zip.
fn by_folder_name(store: &Folder, typed: Option<&str>, damage: Error) -> Result<Vec<Subject>> {
    let is_named = |folder: &String| {
        let typed_names = typed.into_iter().flat_map(|typed| typed.rsplit(':').take(2));
        typed_names.zip(folder.rsplit('/')).all(|(typed, own)| text::same_name(typed, own))
    };
    let folders: Vec<_> = files::task_folders(store).into_iter().filter(is_named).collect();
    if typed.is_some() && folders.is_empty() {
        return Err(damage.hint("No task's folder has that name. Leave the task out to pack every task."));
    }
    Ok(folders.into_iter().map(|folder| Subject { folder, audit: Err(damage.clone()) }).collect())
}

fn audits_as_json(subjects: &[Subject]) -> String {
    let audits = subjects.iter().map(|subject| match &subject.audit {
        Ok(audit) => json!(audit),
        Err(error) => json!({"folder": subject.folder, "error": error}),
    });
    format!("{:#}\n", json!({"tasks": Vec::from_iter(audits)}))
}

/// It starts no agent, since one that hangs may be the very bug.
fn about(home: &Path, project: &Project) -> String {
    use std::env::consts::{ARCH, OS};
    let probes = Workers::unconfigured(home, &project.root).map(|workers| workers.check_sandboxes());
    let sandboxes = probes.into_iter().flatten().map(|(protection, probe)| {
        format!("sandbox {}: {}\n", protection.name(), probe.err().unwrap_or_else(|| "works".into()))
    });
    let (version, now) = (env!("CARGO_PKG_VERSION"), jiff::Timestamp::now());
    format!("okstra {version}\nsystem: {OS} {ARCH}\nmade at: {now:.0}\n{}", String::from_iter(sandboxes))
}
