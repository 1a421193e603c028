//! `log-report`: each attempt's transcript beside its prompt. It reads only the files' sizes, so it needs no sound log.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::{Discarded, named_or_all};
use crate::base::error::Result;
use crate::client::project::Project;
use crate::client::task::Task;
use crate::model::{TaskKey, TaskType};
use crate::runtime::folder::{Folder, STORE};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LogReport {
    /// The largest first, and no more than were asked for.
    pub logs: Vec<LogRow>,
    /// This and the sums cover every transcript, also those that are not listed.
    pub count: usize,
    /// The same as `transcript_bytes`.
    pub total_bytes: u64,
    pub transcript_bytes: u64,
    /// Of the prompts that were found. Null where none was.
    pub prompt_bytes: Option<u64>,
    pub logs_without_prompt: usize,
    /// Over the transcripts that have their prompt.
    pub ratio: Option<f64>,
    /// Why a file or a folder is not counted.
    pub unreadable: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LogRow {
    pub task_key: TaskKey,
    pub task_type: TaskType,
    /// The invocation's id and the attempt's number.
    pub attempt: String,
    /// The transcript's, from the project's root.
    pub path: String,
    /// The same as `transcript_bytes`.
    pub size_bytes: u64,
    pub transcript_bytes: u64,
    pub prompt_path: Option<String>,
    pub prompt_bytes: Option<u64>,
    /// The transcript's size over the prompt's.
    pub ratio: Option<f64>,
}

struct SizedFile {
    task_type: TaskType,
    path: String,
    bytes: u64,
}

pub fn of(project: &Project, named: Option<Task>, limit: usize) -> Result<LogReport> {
    let (mut logs, mut unreadable) = (Vec::new(), Vec::new());
    for task in named_or_all(project, named, Discarded::Included)? {
        let folder = Folder::in_store(&project.root, task.folder(), false)?;
        let mut by_attempt = |kind, ending| sizes(&task, &folder, kind, ending, &mut unreadable);
        let (transcripts, prompts) = (by_attempt("logs", ".log"), by_attempt("prompts", ".md"));
        for (attempt, transcript) in transcripts {
            let prompt = prompts.get(&attempt);
            logs.push(LogRow {
                task_key: task.key.clone(),
                task_type: prompt.unwrap_or(&transcript).task_type,
                attempt,
                path: transcript.path,
                size_bytes: transcript.bytes,
                transcript_bytes: transcript.bytes,
                prompt_path: prompt.map(|it| it.path.clone()),
                prompt_bytes: prompt.map(|it| it.bytes),
                ratio: ratio(transcript.bytes, prompt.map(|it| it.bytes)),
            });
        }
    }
    logs.sort_by_key(|row| Reverse(row.transcript_bytes));
    let paired = || logs.iter().filter(|row| row.prompt_bytes.is_some());
    let prompt_bytes = logs.iter().filter_map(|row| row.prompt_bytes).reduce(|sum, more| sum + more);
    let transcript_bytes = logs.iter().map(|row| row.transcript_bytes).sum();
    Ok(LogReport {
        count: logs.len(),
        total_bytes: transcript_bytes,
        transcript_bytes,
        prompt_bytes,
        logs_without_prompt: logs.len() - paired().count(),
        ratio: ratio(paired().map(|row| row.transcript_bytes).sum(), prompt_bytes),
        unreadable,
        logs: logs.into_iter().take(limit).collect(),
    })
}

/// The files of one kind by their attempt. That is unique in a task, and its two files may lie under different phases.
fn sizes(
    task: &Task,
    folder: &Folder,
    kind: &str,
    ending: &str,
    unreadable: &mut Vec<String>,
) -> BTreeMap<String, SizedFile> {
    let mut found = BTreeMap::new();
    for task_type in TaskType::all() {
        let place = format!("runs/{task_type}/{kind}");
        for name in folder.entries(&place).map_err(|error| unreadable.push(error.message)).unwrap_or_default()
        {
            let Some(attempt) = name.strip_suffix(ending) else { continue };
            match folder.read(&format!("{place}/{name}"), 0, 0) {
                Ok(None) => {}
                Ok(Some((_, bytes))) => {
                    let path = format!("{STORE}/{}/{place}/{name}", task.folder());
                    found.insert(attempt.into(), SizedFile { task_type, path, bytes });
                }
                Err(error) => unreadable.push(error.message),
            }
        }
    }
    found
}

fn ratio(transcript_bytes: u64, prompt_bytes: Option<u64>) -> Option<f64> {
    prompt_bytes.filter(|bytes| *bytes > 0).map(|bytes| transcript_bytes as f64 / bytes as f64)
}
