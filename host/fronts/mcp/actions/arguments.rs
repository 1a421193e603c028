//! The arguments of the actions, each with the flag that it stands for.

use super::Argument;
use super::Kind::{
    self, Document, FileOfTheChild, FileOfTheProject, Number, OneOf, OtherProject, Switch, Text, Texts,
};

const fn flag(name: &'static str, flag: &'static str, kind: Kind, about: &'static str) -> Argument {
    Argument { name, flag: Some(flag), kind, about }
}

const fn positional(name: &'static str, kind: Kind, about: &'static str) -> Argument {
    Argument { name, flag: None, kind, about }
}

pub const TASK: Argument = positional("task", Text, "A taskKey or name.");
pub const PATH: Argument = positional("path", FileOfTheProject, "From the project's root.");
pub const RUN_MANIFEST: Argument =
    flag("runManifest", "--run-manifest", FileOfTheProject, "Names one run; by default the latest.");
pub const LIMIT: Argument = flag("limit", "--limit", Number, "");
pub const REASON: Argument = flag("reason", "--reason", Text, "The user's.");
pub const DRY_RUN: Argument = flag("dryRun", "--dry-run", Switch, "");

pub const ALL: Argument = flag("all", "--all", Switch, "Also what is discarded.");
pub const LOCAL: Argument = flag("local", "--local", Switch, "Pass over follow-ups in other projects.");
pub const NO_NESTED: Argument = flag("noNested", "--no-nested", Switch, "Pass over stores in subfolders.");
pub const REVISION: Argument = flag("revision", "--revision", Text, "Such as 1; by default the latest.");
pub const FROM: Argument =
    flag("from", "--from", Text, "A revision; by default the pinned or the previous one.");
pub const TO: Argument = flag("to", "--to", Text, "A revision; by default the latest.");
pub const UNTIL: Argument = flag("until", "--until", Text, "A record's id.");

pub const FOLLOW_UP: Argument = flag("followUp", "--follow-up", Text, "A follow-up's label.");
pub const TARGET: Argument = flag("target", "--target", Text, "The follow-up's own task.");
pub const TARGET_PROJECT: Argument = flag(
    "targetProjectRoot",
    "--target-project-root",
    OtherProject,
    "That task's project, if it is another.",
);
pub const END_STATES: Argument = flag(
    "endStates",
    "--end-state",
    Texts,
    "Each as N-0001=EB, PB or EO. With :HOW after it, the brief waits for confirm_brief.",
);
pub const REPLACE: Argument =
    flag("replace", "--replace", Switch, "Write over a file that was edited. A copy is kept.");
pub const CHOICE: Argument = flag("choice", "--choice", OneOf(&["keep", "adopt"]), "");
pub const EXPORT_FORMAT: Argument = flag(
    "format",
    "--format",
    OneOf(&["openspec", "speckit", "madr"]),
    "Names an export in place of a brief.",
);
pub const EXPORT_FOLDER: Argument = flag("folder", "--output", Text, "A folder of the project.");
pub const KEEP_ACTIVE_FEATURE: Argument =
    flag("keepActiveFeature", "--keep-active-feature", Switch, "Leave Spec Kit's active feature as it is.");
pub const BRIEF_TO_PREPARE: Argument = flag("brief", "--task-brief", FileOfTheProject, "A brief's path.");
pub const TYPE_TO_PREPARE: Argument =
    flag("taskType", "--task-type", OneOf(&["requirements-discovery", "implementation-planning"]), "");
pub const PLAN: Argument = flag("plan", "--file", Document, "The plan's text.");

pub const NEW_NAME: Argument = flag("name", "--name", Text, "");
pub const REPORT_FORMAT: Argument = flag("format", "--format", OneOf(&["html", "markdown"]), "");

pub const RUN: Argument = positional("run", Text, "A part of a run's id, or a task's key.");
pub const PROJECT: Argument = flag("project", "--project", Text, "A project's id.");
pub const TASK_TYPE: Argument = flag("taskType", "--task-type", Text, "");
pub const RUN_STATUS: Argument =
    flag("status", "--status", OneOf(&["running", "completed", "failed", "aborted"]), "");

pub const QUERY: Argument = positional("query", Text, "Words, or a revision's id.");
pub const ENTRY: Argument = positional("id", Text, "An entry's or a revision's id.");
pub const ENTRY_TYPE: Argument = flag("type", "--type", Text, "Such as note or decision.");
pub const TAG: Argument = flag("tag", "--tag", Text, "");
pub const TAGS: Argument = flag("tags", "--tag", Texts, "");
pub const TITLE: Argument = flag("title", "--title", Text, "");
pub const ENTRY_TEXT: Argument = flag("text", "--file", Document, "In Markdown.");

pub const MANAGER: Argument = positional("name", Text, "A manager task's name.");
pub const CHILD: Argument = flag("child", "--child", Text, "A taskKey or name.");
pub const CHILD_PROJECT: Argument =
    flag("childProjectRoot", "--child-project-root", OtherProject, "The child's project, if it is another.");
/// It only tells two children apart, and may be gone.
pub const FOLLOWED_PROJECT: Argument = Argument { kind: Text, ..CHILD_PROJECT };
pub const CHILD_BRIEF: Argument =
    flag("brief", "--brief", FileOfTheChild, "From the root of the child's project.");
