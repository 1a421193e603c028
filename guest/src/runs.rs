//! Run manifests: `runs/<task-type>/manifests/run-manifest-NNN.json` under a task.

use serde_json::json;

use crate::error::{Error, Result, words};
use crate::followup::validate::Pin;
use crate::io::{FORMAT, Folder};
use crate::names::TaskKey;
use crate::records::{Member, data};
use crate::text;

words!(TaskType, "a task type" {
    Discussion = "discussion",
    Discovery = "requirements-discovery",
    Planning = "implementation-planning",
});
words!(Lead, "a supported lead" {
    Terminal = "terminal",
    ClaudeCode = "claude-code",
    Codex = "codex",
    Gemini = "gemini",
    External = "external",
});

data! {
    pub struct Manifest {
        pub format: u32,
        pub task_key: TaskKey,
        pub task_type: TaskType,
        pub sequence: u32,
        pub created_at: String,
        pub lead: Lead,
        pub workers: Vec<Member>,
        pub report_writer: Option<Member>,
        pub rounds: u32,
        pub input_path: Option<String>,
        #[serde(rename = "discussionRevisionRef")]
        pub pin: Option<Pin>,
        pub plan: Option<Plan>,
    }

    pub struct Plan {
        pub path: String,
        pub digest: String,
        pub approved: bool,
        pub approved_at: Option<String>,
        pub approved_by: Option<String>,
    }
}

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

pub fn latest(folder: &Folder, task_type: TaskType) -> Result<Option<Manifest>> {
    sequences(folder, task_type)?.last().map_or(Ok(None), |sequence| load(folder, task_type, *sequence))
}

/// DS-14: the named discussion run, which must be this task's, or else its latest.
pub fn discussion_run(folder: &Folder, task: &TaskKey, path: Option<&str>) -> Result<Manifest> {
    let Some(path) = path else {
        return latest(folder, TaskType::Discussion)?.ok_or_else(|| {
            Error::new("no-run", format!("{task} has no discussion run."))
                .hint(format!("okstra discuss 'THE IDEA' --task {}", task.shell_word()))
        });
    };
    let sequence = text::fold(path)
        .strip_prefix(&text::fold(&task.path("runs/discussion/manifests/")))
        .and_then(sequence_of);
    let manifest = sequence.map_or(Ok(None), |sequence| load(folder, TaskType::Discussion, sequence))?;
    manifest.filter(|manifest| manifest.task_key == *task).ok_or_else(|| {
        Error::new("wrong-run", format!("{path} is not the manifest of a discussion run of {task}."))
            .hint("Leave --run-manifest out to use the task's latest run.")
    })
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
        })
    }

    pub fn path(&self) -> String {
        self.task_key.path(&file(self.task_type, "run-manifest", self.sequence))
    }

    /// DS-53: a lead runs its own provider's workers as native sessions.
    pub fn is_native(&self, worker: &Member) -> bool {
        self.lead == Lead::ClaudeCode && worker.provider == "claude"
    }

    pub fn save(&self, folder: &Folder) -> Result<()> {
        folder.replace_json(&file(self.task_type, "run-manifest", self.sequence), self)
    }

    /// The manifest comes after the inputs, because it is what makes the run exist.
    pub fn begin(&self, folder: &Folder, inputs: &serde_json::Value) -> Result<()> {
        let mut stored = inputs.clone();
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
        folder.replace_json("task-manifest.json", &task_manifest)
    }
}

impl Plan {
    pub fn file(sequence: u32) -> String {
        format!("runs/{}/plans/plan-{sequence:03}.md", TaskType::Planning)
    }

    /// An approval holds only for the words that were added.
    pub fn text(&self, folder: &Folder, sequence: u32, task: &TaskKey) -> Result<String> {
        let stored = folder.text(&Self::file(sequence), text::LIMIT)?;
        stored.filter(|stored| text::digest(stored) == self.digest).ok_or_else(|| {
            Error::new(
                "plan-changed",
                format!("{} is missing, or was changed after it was added.", self.path),
            )
            .hint(format!("okstra plan add {} --file PLAN.md", task.shell_word()))
        })
    }
}

/// DS-58: the latest approved plan after the run `after`, with its run's sequence number.
pub fn amended_plan<'a>(runs: &'a [Manifest], after: u32, target: &TaskKey) -> Result<(u32, &'a Plan)> {
    let newer: Vec<_> = runs
        .iter()
        .filter(|run| run.sequence > after)
        .filter_map(|run| Some((run.sequence, run.plan.as_ref()?)))
        .collect();
    newer.iter().rfind(|(_, plan)| plan.approved).copied().ok_or_else(|| {
        let approve = format!("okstra plan approve {}", target.shell_word());
        let missing = |what| {
            Error::new(
                "plan-not-approved",
                format!("{target} has no approved plan after planning run {after}: {what}."),
            )
        };
        match newer.last() {
            Some((_, plan)) => missing(format!("{} is not approved", plan.path)).hint(approve),
            None => missing("no amended plan has been added".into())
                .hint(format!("okstra plan add {} --file AMENDED-PLAN.md", target.shell_word()))
                .hint(approve),
        }
    })
}
