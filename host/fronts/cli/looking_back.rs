//! `run-audit`, `log-report` and `error-zip`, for looking into a run that went wrong.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;

use super::arguments::{Context, TaskArg};
use super::report::task_with_runs;
use crate::app::looking_back::audit::{self, RunAudit};
use crate::app::looking_back::error_zip::{self, Entry, ErrorZip, LeftOut};
use crate::app::looking_back::logs::{self, LogReport, LogRow};
use crate::base::error::Result;
use crate::base::text::{self, count, one_line};
use crate::client::task::Task;
use crate::fronts::terminal::output::Output;
use crate::model::{AuditFinding, Grade, TaskAudit};

#[derive(Args)]
pub struct OneOrEveryTask {
    /// project:group:task, group:task or task; by default every task of the project
    task: Option<String>,
}

pub fn named_task(context: &Context, OneOrEveryTask { task }: OneOrEveryTask) -> Result<Option<Task>> {
    let typed = TaskArg { task };
    context.asks_for_one_task(&typed).then(|| task_with_runs(context, &typed)).transpose()
}

#[derive(Args)]
#[command(after_help = "Example:\n  okstra run-audit\n  okstra run-audit limits")]
pub struct RunAuditArgs {
    #[command(flatten)]
    task: OneOrEveryTask,
}

impl RunAuditArgs {
    pub fn run(self, context: &Context) -> Result<Output> {
        let named = named_task(context, self.task)?;
        let is_of_one_task = named.is_some();
        let audit = audit::of(&context.project()?, named)?;
        let next = audit.tasks.iter().find_map(|task| task.next.clone());
        Ok(Output::of(&audit, audit_in_words(&audit, is_of_one_task))
            .next_command(next)
            .failing_if(!audit.ok))
    }
}

/// A whole project's advisories pile up over the months, so they are only counted unless one task is asked for.
fn audit_in_words(audit: &RunAudit, shows_advisories: bool) -> String {
    let is_shown = |finding: &&AuditFinding| shows_advisories || finding.grade == Grade::Failure;
    let (mut blocks, mut summary, mut runs) = (Vec::new(), Vec::new(), 0);
    for (place, task) in audit.tasks.iter().enumerate() {
        let name = task.task_key.shown();
        let of_runs = task
            .runs
            .iter()
            .map(|it| (format!("{name}, {} run {}", it.run.task_type, it.run.sequence), &it.findings));
        for (heading, findings) in [(name.clone(), &task.findings)].into_iter().chain(of_runs) {
            let lines: Vec<_> =
                findings.iter().filter(is_shown).map(|it| finding_in_words(it, task)).collect();
            blocks.extend((!lines.is_empty()).then(|| format!("{heading}\n{}", lines.join("\n"))));
        }
        // The first task's command ends the whole text.
        blocks
            .extend(task.next.iter().filter(|_| place > 0).map(|next| format!("  Next for {name}: {next}")));
        let advisories = graded(task, Grade::Advisory);
        if !shows_advisories && advisories > 0 {
            let look = task.task_key.lifecycle_command("run-audit", "");
            summary.push(format!("{name} has {}. See: {look}", advisories_in_words(advisories)));
        }
        runs += task.runs.len();
    }
    for task in &audit.working {
        summary.push(format!("A command is running the workers of {}, so this may change.", task.shown()));
    }
    let [failures, advisories] = [Grade::Failure, Grade::Advisory]
        .map(|grade| audit.tasks.iter().map(|task| graded(task, grade)).sum());
    let checked = format!("{} of {}", count(runs, "run"), count(audit.tasks.len(), "task"));
    summary.push(match (failures, advisories) {
        _ if audit.tasks.is_empty() => "This project has no run to audit.".into(),
        (0, 0) => format!("Nothing went wrong in {checked}."),
        _ => format!("{} and {} in {checked}.", count(failures, "failure"), advisories_in_words(advisories)),
    });
    blocks.push(summary.join("\n"));
    blocks.join("\n\n")
}

fn graded(task: &TaskAudit, grade: Grade) -> usize {
    task.all_findings().filter(|finding| finding.grade == grade).count()
}

fn advisories_in_words(number: usize) -> String {
    if number == 1 { "1 advisory".into() } else { format!("{number} advisories") }
}

/// The remedy of what the task has got past would only mislead.
fn finding_in_words(finding: &AuditFinding, task: &TaskAudit) -> String {
    let is_a_failure = finding.grade == Grade::Failure;
    let details = [
        ("Remedy", finding.remedy.as_ref().filter(|_| is_a_failure)),
        ("Log", finding.log_path.as_ref()),
        ("Run", finding.next.as_ref().filter(|_| finding.next != task.next)),
    ];
    let details = details
        .into_iter()
        .filter_map(|(label, detail)| Some(format!("\n    {label}: {}", one_line(detail?))));
    let grade = if is_a_failure { "Failure" } else { "Advisory" };
    format!("  {grade}: {}{}", one_line(&finding.message), String::from_iter(details))
}

#[derive(Args)]
#[command(after_help = "Example:\n  okstra log-report limits --limit 5")]
pub struct LogReportArgs {
    #[command(flatten)]
    task: OneOrEveryTask,
    /// Show at most this many
    #[arg(long, value_name = "N", default_value_t = 20)]
    limit: usize,
}

impl LogReportArgs {
    pub fn run(self, context: &Context) -> Result<Output> {
        let report = logs::of(&context.project()?, named_task(context, self.task)?, self.limit)?;
        Ok(Output::of(&report, logs_in_words(&report)))
    }
}

fn logs_in_words(report: &LogReport) -> String {
    let line = |transcript: &str, prompt: &str, ratio: &str, path: &str| {
        format!("{transcript:>10}  {prompt:>10}  {ratio:>7}  {}", one_line(path))
    };
    let sizes = |transcript: u64, prompt: Option<u64>, ratio: Option<f64>, what: &str| {
        let ratio = ratio.map_or("unknown".into(), |ratio| format!("{ratio:.2}"));
        line(&size(transcript), &prompt.map_or("missing".into(), size), &ratio, what)
    };
    let mut lines = Vec::new();
    if report.count == 0 {
        lines.push(
            "There is no transcript. Logs stay on the machine that ran the workers, and scout has none."
                .into(),
        );
    } else {
        lines.push(line("Transcript", "Prompt", "Ratio", "Log"));
        let row = |it: &LogRow| sizes(it.transcript_bytes, it.prompt_bytes, it.ratio, &it.path);
        lines.extend(report.logs.iter().map(row));
        let all = format!("in all, of {}", count(report.count, "attempt"));
        lines.push(sizes(report.transcript_bytes, report.prompt_bytes, report.ratio, &all));
    }
    if report.logs_without_prompt > 0 {
        lines.push(format!(
            "The sums lack {} that could not be found.",
            count(report.logs_without_prompt, "prompt")
        ));
    }
    if report.logs.len() < report.count {
        lines.push(format!("{} of {} shown. Raise --limit for more.", report.logs.len(), report.count));
    }
    lines.extend(report.unreadable.iter().map(|why| format!("Not counted: {}", one_line(why))));
    lines.join("\n")
}

fn size(bytes: u64) -> String {
    match bytes {
        ..1024 => format!("{bytes} B"),
        1024..0x10_0000 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MiB", bytes as f64 / 1024.0 / 1024.0),
    }
}

#[derive(Args)]
#[command(after_help = "Example:\n  okstra error-zip\n  okstra error-zip limits --output bug.zip")]
pub struct ErrorZipArgs {
    /// project:group:task, group:task or task; by default those with a failure, and the one that changed last
    task: Option<String>,
    /// A file or a folder; by default error-zips/ in OKSTRA_HOME
    #[arg(long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Write over a zip of that name
    #[arg(long, requires = "output")]
    replace: bool,
    /// List what it would hold, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl ErrorZipArgs {
    pub fn run(self, context: &Context) -> Result<Output> {
        let Self { task, output, replace, dry_run } = &self;
        let (task, output) = (task.as_deref(), output.as_deref());
        let request = error_zip::Request { task, output, replace: *replace, dry_run: *dry_run };
        let zip = error_zip::make(&context.project()?, &request)?;
        Ok(Output::of(&zip, zip_in_words(&zip)))
    }
}

fn zip_in_words(zip: &ErrorZip) -> String {
    let (files, packed) = (count(zip.entries.len(), "file"), size(zip.size_bytes));
    let mut lines = vec![match &zip.path {
        Some(path) => format!("Wrote {} ({packed}). It holds {files}:", text::shell_word(path)),
        None => format!("Nothing was written. The zip ({packed}) would hold {files}:"),
    }];
    lines.extend(entries_by_folder(&zip.entries));
    lines.extend(zip.entries.iter().filter(|it| it.cut).map(|it| format!("Cut in the middle: {}", it.path)));
    lines.extend(
        zip.left_out.iter().map(|LeftOut { path, reason }| format!("Left out: {path}. {}", one_line(reason))),
    );
    lines.push(format!("\n{}", textwrap::fill(zip.notice, 100)));
    lines.join("\n")
}

/// A task's runs have hundreds of files, so each phase is one line that counts them by kind.
fn entries_by_folder(entries: &[Entry]) -> Vec<String> {
    let (mut lines, mut phases) = (Vec::new(), BTreeMap::<&str, (usize, BTreeMap<&str, usize>)>::new());
    for Entry { path, size_bytes, .. } in entries {
        match path.rsplitn(3, '/').collect::<Vec<_>>()[..] {
            [_, kind, phase] if kind == "logs" || phase.rsplit('/').nth(1) == Some("runs") => {
                let (bytes, kinds) = phases.entry(phase).or_default();
                *bytes += size_bytes;
                *kinds.entry(kind).or_default() += 1;
            }
            _ => lines.push(format!("{:>10}  {path}", size(*size_bytes as u64))),
        }
    }
    for (phase, (bytes, kinds)) in phases {
        let kinds = text::join(kinds.iter().map(|(kind, number)| format!("{number} in {kind}")), ", ");
        lines.push(format!("{:>10}  {phase}/: {kinds}", size(bytes as u64)));
    }
    lines
}
