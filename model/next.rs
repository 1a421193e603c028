//! What can be done next, as data. The guest names a step, and each front words it in its own way.

use super::text::shell_word;
use super::{ApplyChoice, ExportFormat, FailureId, Name, QuestionId, ScopeKind, TaskKey, data, words};

/// What the command to confirm has in place of the user's words.
pub const DIRECTION_PLACEHOLDER: &str = "DIRECTION";
pub const RISKS_PLACEHOLDER: &str = "RISKS YOU ACCEPT";

words!(ConvergenceCommand, "a step of convergence" {
    Seed = "seed",
    PlanRound = "plan-round",
    ApplyRound = "apply-round",
    Finalize = "finalize",
    Validate = "validate",
});

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Step {
    ConfirmSubject,
    Research,
    /// Research with other workers, after the choice to replace one.
    NameWorkers,
    Recover {
        failure: FailureId,
    },
    Answer {
        question: QuestionId,
        has_options: bool,
    },
    /// The editor writes its list.
    Propose,
    /// The user goes over the list.
    Accept,
    AddRequirement,
    AddScope {
        scope_kind: ScopeKind,
    },
    /// Only the user takes this step.
    Confirm {
        draft_version: String,
    },
    ShowDraft,
    ShowLinks,
    Verify,

    PrepareContinuation,
    Dispatch,
    /// The lead opens an attempt that it runs as its own session.
    RecordDispatch {
        invocation: String,
    },
    /// The lead hands in the reply of that session.
    LinkResult {
        invocation: String,
    },
    Converge {
        command: ConvergenceCommand,
    },
    CloseCycle,
    FinalizeReport {
        run_manifest: Option<String>,
    },
    ValidateRun,

    WriteBrief {
        which: Selector,
    },
    /// Write a brief from this revision, over the file that is there.
    RewriteBrief {
        which: Selector,
        revision_id: String,
    },
    ConfirmBrief {
        which: Selector,
    },
    /// Write an export over the files that are there.
    RewriteExport {
        which: Selector,
        revision_id: Option<String>,
    },
    Apply {
        which: Selector,
        choice: ApplyChoice,
        replace: bool,
    },
    CompleteAmendment {
        which: Selector,
    },
    Retire {
        which: Selector,
    },
    PrepareFollowUp {
        brief_path: String,
        project_root: Option<String>,
    },
    AddPlan {
        is_amendment: bool,
    },
    ApprovePlan,
    /// `okstra run` goes on with the task.
    Run,
}

data! {
    /// A step, and the task to take it in.
    pub struct NextStep {
        pub task: TaskKey,
        #[serde(flatten)]
        pub step: Step,
    }

    #[cfg_attr(test, schemars(description = ""))]
    pub struct Next {
        /// The step as a command of `okstra`.
        #[serde(rename = "next")]
        pub command: String,
        pub next_step: NextStep,
    }

    /// Names one brief or export of a discussion, with no more than it takes to tell it from the others.
    #[derive(Default, PartialEq)]
    pub struct Selector {
        pub format: Option<ExportFormat>,
        pub follow_up: Option<Name>,
        pub target: Option<TaskKey>,
        pub target_project_root: Option<String>,
    }
}

impl Step {
    pub fn of(self, task: &TaskKey) -> NextStep {
        NextStep { task: task.clone(), step: self }
    }
}

impl From<NextStep> for Next {
    fn from(next_step: NextStep) -> Self {
        Self { command: next_step.command(), next_step }
    }
}

fn flag(name: &str, value: Option<impl ToString>) -> String {
    value.map(|value| format!(" --{name} {}", shell_word(&value.to_string()))).unwrap_or_default()
}

impl Selector {
    pub fn label(label: &Name) -> Self {
        Self { follow_up: Some(label.clone()), ..Self::default() }
    }

    pub fn flags(&self) -> String {
        let flags = [
            flag("format", self.format),
            flag("follow-up", self.follow_up.as_ref()),
            flag("target", self.target.as_ref()),
            flag("target-project-root", self.target_project_root.as_ref()),
        ];
        flags.concat().trim_start().into()
    }
}

impl NextStep {
    /// The step as a terminal words it. The guest needs this too, since its released answers hold the command.
    pub fn command(&self) -> String {
        let (task, key) = (&self.task, self.task.shell_word());
        let about = |verb, which: &Selector, more: &str| task.command(verb, which.flags() + more);
        match &self.step {
            Step::ConfirmSubject => {
                task.command("confirm-subject", "--subject 'SUBJECT' --question 'QUESTION'")
            }
            Step::Research => task.command("research", ""),
            Step::NameWorkers => task.command("research", "--worker SPEC"),
            Step::Recover { failure } => {
                task.command("recover", format!("--failure {failure} --choice retry"))
            }
            Step::Answer { question, has_options } => {
                let reply = if *has_options { "--option NUMBER" } else { "--text 'ANSWER'" };
                task.command("answer", format!("--question {question} {reply}"))
            }
            Step::Propose => task.command("propose", ""),
            Step::Accept => task.command("accept", ""),
            Step::AddRequirement => task.command("add-requirement", "--text 'REQUIREMENT'"),
            Step::AddScope { scope_kind } => {
                let text = match scope_kind {
                    ScopeKind::InScope => "WHAT IS IN",
                    ScopeKind::Excluded => "WHAT IS OUT",
                };
                task.command("add-scope", format!("--kind {scope_kind} --text '{text}'"))
            }
            Step::Confirm { draft_version } => {
                let words = format!(
                    "--direction '{DIRECTION_PLACEHOLDER}' --risk-confirmation '{RISKS_PLACEHOLDER}'"
                );
                task.command("confirm-completion", format!("--draft-version {draft_version} {words}"))
            }
            Step::ShowDraft => task.command("draft", ""),
            Step::ShowLinks => task.command("links", ""),
            Step::Verify => task.command("verify", ""),

            Step::PrepareContinuation => {
                format!("okstra prepare {key} --task-type discussion --discussion-start {key}")
            }
            Step::Dispatch => format!("okstra worker dispatch {key}"),
            Step::RecordDispatch { invocation } => {
                format!("okstra worker record-dispatch {key}{}", flag("invocation", Some(invocation)))
            }
            Step::LinkResult { invocation } => format!(
                "okstra worker link-result {key}{} --file REPLY",
                flag("invocation", Some(invocation))
            ),
            Step::Converge { command } => format!("okstra convergence {command} {key}"),
            Step::CloseCycle => task.command("cycle-close", ""),
            Step::FinalizeReport { run_manifest } => {
                format!("okstra report finalize {key}{}", flag("run-manifest", run_manifest.as_ref()))
            }
            Step::ValidateRun => format!("okstra validate-run {key}"),

            Step::WriteBrief { which } => about("follow-up-brief", which, ""),
            Step::RewriteBrief { which, revision_id } => {
                about("follow-up-brief", which, &(flag("revision", Some(revision_id)) + " --replace"))
            }
            Step::ConfirmBrief { which } => about("confirm-brief", which, ""),
            Step::RewriteExport { which, revision_id } => {
                about("export", which, &(flag("revision", revision_id.as_ref()) + " --replace"))
            }
            Step::Apply { which, choice, replace } => about(
                "apply",
                which,
                &format!(" --choice {choice}{}", if *replace { " --replace" } else { "" }),
            ),
            Step::CompleteAmendment { which } => about("complete-amendment", which, ""),
            Step::Retire { which } => about("retire", which, " --reason 'WHY'"),
            Step::PrepareFollowUp { brief_path, project_root } => {
                let flags =
                    flag("task-brief", Some(brief_path)) + &flag("project-root", project_root.as_ref());
                format!("okstra prepare {key} --task-type requirements-discovery{flags}")
            }
            Step::AddPlan { is_amendment } => {
                format!(
                    "okstra plan add {key} --file {}",
                    if *is_amendment { "AMENDED-PLAN.md" } else { "PLAN.md" }
                )
            }
            Step::ApprovePlan => format!("okstra plan approve {key}"),
            Step::Run => format!("okstra run {key}"),
        }
    }
}
