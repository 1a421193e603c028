//! `okstra runs`.

use serde::Serialize;
use serde_json::json;

use super::arguments::Context;
use crate::base::disk;
use crate::base::error::Result;
use crate::base::text::{self, fold_name};
use crate::fronts::terminal::output::Output;
use crate::home::run_index::{Run, RunIndex, RunStatus};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  okstra runs shop/main/limits --status failed")]
pub struct RunsArgs {
    /// A run id or its start, a task key, or else any part of a run id
    run_id: Option<String>,
    /// Only this project's runs
    #[arg(long, value_name = "PROJECT_ID")]
    project: Option<String>,
    /// Only runs of this task type
    #[arg(long, value_name = "TYPE")]
    task_type: Option<String>,
    /// Only runs in this state
    #[arg(long)]
    status: Option<RunStatus>,
    /// Show at most this many
    #[arg(long, value_name = "N", default_value_t = 50)]
    limit: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    #[serde(flatten)]
    run: &'a Run,
    project_gone: bool,
}

pub fn run(mut args: RunsArgs, context: &Context) -> Result<Output> {
    let all = RunIndex::at(&disk::home()?).list()?;
    let mut runs = matching(all.clone(), &args);
    // The index knows a renamed task by its key.
    if let Some(name) = args.run_id.as_ref().filter(|_| runs.is_empty())
        && let Ok(task) = context.project().and_then(|project| project.task(Some(name)))
    {
        args.run_id = Some(task.key.to_string());
        runs = matching(all, &args);
    }
    Ok(listing(&runs, args.limit, Run::is_project_gone))
}

fn matching(mut runs: Vec<Run>, args: &RunsArgs) -> Vec<Run> {
    let fits = |wanted: &Option<String>, own: &str| {
        wanted.as_ref().is_none_or(|wanted| fold_name(wanted) == fold_name(own))
    };
    runs.retain(|run| {
        fits(&args.project, &run.project_id)
            && fits(&args.task_type, &run.task_type)
            && args.status.is_none_or(|status| status == run.status)
    });
    if let Some(wanted) = &args.run_id {
        let wanted =
            if wanted.contains(':') { format!("{}/", wanted.replace(':', "/")) } else { wanted.clone() };
        let wanted = fold_name(&wanted);
        let starts = |run: &Run| fold_name(&run.run_id).starts_with(&wanted);
        if runs.iter().any(starts) {
            runs.retain(starts);
        } else {
            runs.retain(|run| fold_name(&run.run_id).contains(&wanted));
        }
    }
    runs
}

fn listing(runs: &[Run], limit: usize, is_gone: fn(&Run) -> bool) -> Output {
    let shown: Vec<_> = runs.iter().take(limit).map(|run| Row { run, project_gone: is_gone(run) }).collect();
    let json = json!({"runs": shown, "total": runs.len()});
    if runs.is_empty() {
        return Output::new(json, "No runs found.").next("okstra discuss START");
    }
    let width = shown.iter().map(|row| console::measure_text_width(&row.run.run_id)).max().unwrap_or(0);
    let line = |started: &str, status: &str, id: &str, root: &str| {
        let id = console::pad_str(id, width, console::Alignment::Left, None);
        format!("{started:16}  {status:9}  {id}  {root}")
    };
    let mut lines = vec![line("Started (UTC)", "Status", "Run", "Project root")];
    for Row { run, project_gone } in &shown {
        let mark = if *project_gone { "  (gone)" } else { "" };
        let minute = run.started_at.get(..16).unwrap_or_default().replace('T', " ");
        lines.push(line(
            &minute,
            json!(run.status).as_str().unwrap_or_default(),
            &run.run_id,
            &format!("{}{mark}", run.project_root),
        ));
    }
    if shown.len() < runs.len() {
        lines.push(format!("{} of {} shown. Raise --limit for more.", shown.len(), runs.len()));
    }
    if shown.iter().any(|row| row.project_gone) {
        lines.push("(gone): the project was moved or deleted. A moved project still has these runs.".into());
    }
    let output = Output::new(json, lines.join("\n"));
    match shown.iter().find(|row| row.run.task_type == "discussion" && !row.project_gone) {
        Some(Row { run, .. }) => {
            let [task, root] = [&run.task_key, &run.project_root].map(|word| text::shell_word(word));
            output.next(format!("okstra discussion status {task} --project-root {root}"))
        }
        None => output,
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::home::run_index::Started;

    #[derive(Parser)]
    struct Cli {
        #[command(flatten)]
        args: RunsArgs,
    }

    /// Runs 1 to 3, of which the second has failed.
    fn runs(words: &str) -> Output {
        let home = tempfile::TempDir::new().unwrap();
        let index = RunIndex::at(home.path());
        let tasks = [
            ("shop:main:한도", "discussion"),
            ("shop:main:한도-api", "implementation-planning"),
            ("workshop:main:tools", "discussion"),
        ];
        for (sequence, (task_key, task_type)) in (1..).zip(tasks) {
            let run = Started {
                task_key: task_key.into(),
                task_type: task_type.into(),
                sequence,
                project_root: "/my shop".into(),
                run_manifest: format!("{sequence}.json"),
            };
            let (held, now) =
                (index.lock_task(task_key).unwrap(), jiff::Timestamp::from_second(sequence.into()).unwrap());
            index.record_start(&held, &run, now).unwrap();
            if sequence == 2 {
                index.settle(&held, &run, false, now).unwrap();
            }
        }
        let args = Cli::parse_from(["runs"].into_iter().chain(words.split_whitespace())).args;
        listing(&matching(index.list().unwrap(), &args), args.limit, |_| false)
    }

    #[test]
    fn each_filter_narrows_the_list_of_all_projects() {
        for (words, expected) in [
            ("", &[3, 2, 1][..]),
            ("SHOP/main", &[2, 1]),
            ("shop:main:한도", &[1]),
            ("tools", &[3]),
            ("--project shop", &[2, 1]),
            ("--task-type discussion", &[3, 1]),
            ("--status failed", &[2]),
            ("--limit 1", &[3]),
            ("bank", &[]),
        ] {
            let json = runs(words).json;
            let found: Vec<_> = json["runs"].as_array().unwrap().iter().map(|run| &run["sequence"]).collect();
            assert_eq!(json!(found), json!(expected), "{words}");
        }
    }

    #[test]
    fn the_table_ends_in_a_command_that_works_from_any_folder() {
        let expected = "\
Started (UTC)     Status     Run                            Project root
1970-01-01 00:00  running    shop/main/한도/discussion/r01  /my shop

Next: okstra discussion status shop:main:한도 --project-root '/my shop'";
        assert_eq!(runs("shop:main:한도").text, expected);
    }
}
