//! Run manifests: `runs/<task-type>/manifests/run-manifest-NNN.json` under a task.

use serde_json::json;

use crate::base::error::Result;
use crate::base::text;
use crate::model::{FORMAT, Lead, Manifest, Member, PreparedRun, RunName, TaskKey, TaskType};
use crate::store::io::Folder;

pub const TASK_MANIFEST: &str = "task-manifest.json";

pub fn file(task_type: TaskType, name: &str, sequence: u32) -> String {
    format!("runs/{task_type}/manifests/{name}-{sequence:03}.json")
}

fn sequence_of(name: &str) -> Option<u32> {
    name.strip_prefix("run-manifest-")?.strip_suffix(".json")?.parse().ok()
}

fn sequences(folder: &Folder, task_type: TaskType) -> Result<Vec<u32>> {
    let names = folder.entries(&format!("runs/{task_type}/manifests"))?;
    let mut sequences: Vec<_> = names.iter().filter_map(|name| sequence_of(name)).collect();
    sequences.sort_unstable();
    Ok(sequences)
}

fn load(folder: &Folder, task_type: TaskType, sequence: u32) -> Result<Option<Manifest>> {
    folder.json(&file(task_type, "run-manifest", sequence))
}

pub fn all(folder: &Folder, task_type: TaskType) -> Result<Vec<Manifest>> {
    sequences(folder, task_type)?
        .into_iter()
        .filter_map(|sequence| load(folder, task_type, sequence).transpose())
        .collect()
}

/// The run whose manifest is at this project-relative path, if that is one of this task and type.
pub fn at_path(folder: &Folder, task: &TaskKey, task_type: TaskType, path: &str) -> Result<Option<Manifest>> {
    let manifests = text::fold(&task.path(&format!("runs/{task_type}/manifests/")));
    let sequence = text::fold(path).strip_prefix(&manifests).and_then(sequence_of);
    let manifest = sequence.map_or(Ok(None), |sequence| load(folder, task_type, sequence))?;
    Ok(manifest.filter(|manifest| manifest.task_key == *task))
}

pub fn latest(folder: &Folder, task_type: TaskType) -> Result<Option<Manifest>> {
    sequences(folder, task_type)?.last().map_or(Ok(None), |sequence| load(folder, task_type, *sequence))
}

impl Manifest {
    pub fn next(folder: &Folder, task: &TaskKey, task_type: TaskType, now: &str) -> Result<Self> {
        Ok(Self {
            format: FORMAT,
            task_key: task.clone(),
            task_type,
            sequence: sequences(folder, task_type)?.last().map_or(1, |last| last.saturating_add(1)),
            created_at: now.into(),
            lead: Lead::Terminal,
            workers: Vec::new(),
            report_writer: None,
            rounds: 1,
            input_path: None,
            pin: None,
            plan: None,
            editor: None,
            editor_is_chosen: false,
            lifecycle_stem: None,
        })
    }

    pub fn path(&self) -> String {
        self.task_key.path(&file(self.task_type, "run-manifest", self.sequence))
    }

    pub fn name(&self) -> RunName {
        let Self { task_type, sequence, .. } = *self;
        RunName { task_key: self.task_key.clone(), task_type, sequence, run_manifest: self.path() }
    }

    pub fn prepared(&self) -> PreparedRun {
        PreparedRun { name: self.name(), input_path: self.input_path.clone(), workers: self.workers.clone() }
    }

    /// DS-53: only Claude Code runs workers as its own sessions, and only `claude` workers.
    pub fn is_native(&self, worker: &Member) -> bool {
        self.lead == Lead::ClaudeCode && worker.provider == "claude"
    }

    pub fn save(&self, folder: &Folder) -> Result<()> {
        folder.replace_json(&file(self.task_type, "run-manifest", self.sequence), self)
    }

    /// The manifest comes after the inputs, because it is what makes the run exist.
    pub fn begin(&self, folder: &Folder, inputs: &impl serde::Serialize) -> Result<()> {
        let mut stored = json!(inputs);
        stored["format"] = FORMAT.into();
        folder.replace_json(&file(self.task_type, "run-inputs", self.sequence), &stored)?;
        self.save(folder)?;
        // DS-6: no run routes its task to another phase.
        let next_phase =
            json!({"phase": null, "status": "pending", "rationale": "Only the user starts the next phase."});
        let task_manifest = json!({
            "format": FORMAT,
            "taskKey": self.task_key,
            "taskType": self.task_type,
            "latestRun": self.path(),
            "workflow": {"nextRecommendedPhase": next_phase},
        });
        folder.replace_json(TASK_MANIFEST, &task_manifest)
    }
}
