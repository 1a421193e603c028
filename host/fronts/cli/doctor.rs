//! `okstra doctor`: which workers can run, which sandbox is in force, and what to do about each problem.

use std::path::Path;

use serde_json::{Value, json};

use crate::app::lifecycle::project_settings::ProjectSettings;
use crate::base::disk;
use crate::base::error::Result;
use crate::fronts::terminal::output::Output;
use crate::workers::{Cause, Protection, Spec, WorkerCheck, WorkerKind, Workers};

const INSTALL_BUBBLEWRAP: &str = "Install bubblewrap (`apt install bubblewrap`, `dnf install bubblewrap`) \
                                  and allow it user namespaces.";

/// A problem stops a worker or leaves the project unprotected, and makes the exit status 1. Advice does not.
#[derive(Default)]
struct Report {
    text: String,
    problems: Vec<Value>,
    advice: Vec<Value>,
    /// The further agents that are not installed. They share a line, since few users want more than one.
    absent: Vec<String>,
}

pub fn run(project_root: &Path) -> Result<Output> {
    let home = disk::home()?;
    let config_file = home.join("config.toml");
    let mut report = Report::default();
    let absence = if config_file.exists() { "" } else { " (none; not needed)" };
    report.row("Settings", &format!("{}{absence}", config_file.display()));
    let workers = Workers::load(&home, project_root).or_else(|error| {
        report.problem(&error.message, "Correct the file. What follows is shown without it.");
        Workers::unconfigured(&home, project_root)
    })?;

    let sandbox = report.sandbox(&workers);
    let roster = workers.default_roster();
    report.text += "\n";
    let checks: Vec<_> =
        workers.check_workers().iter().map(|check| report.worker(check, &roster, sandbox)).collect();
    report.row("scout", "built in; it searches the code and needs no model");
    if !report.absent.is_empty() {
        report.row("Others", &format!("not installed: {}", report.absent.join(", ")));
    }
    let roster: Vec<_> = roster.iter().map(Spec::to_string).collect();
    report.text += "\n";
    report.row("Roster", &roster.join(", "));
    let project = ProjectSettings::read(project_root);
    project.rule_packs.iter().for_each(|pack| report.row("Rule pack", &pack.name));
    project.problems.iter().for_each(|problem| report.problem(problem, "Correct .okstra/project.json."));
    project
        .notes
        .iter()
        .for_each(|note| report.advise(note, "It is linked into a task's worktree once it exists."));

    let Report { text, problems, advice, .. } = report;
    let healthy = problems.is_empty();
    let json = json!({
        "ok": healthy,
        "configPath": config_file.to_string_lossy(),
        "sandbox": sandbox.name(),
        "workers": checks,
        "roster": roster,
        "reviewRulePacks": project.rule_packs.iter().map(|pack| &pack.name).collect::<Vec<_>>(),
        "problems": problems,
        "advice": advice,
    });
    let next = if healthy { "okstra discuss \"<your idea>\"" } else { "okstra doctor" };
    Ok(Output::new(json, text).next(next).failing_if(!healthy))
}

impl Report {
    fn sandbox(&mut self, workers: &Workers) -> Protection {
        let probes = workers.check_sandboxes();
        let in_force =
            probes.iter().find(|(_, probe)| probe.is_ok()).map_or(Protection::Audit, |(kind, _)| *kind);
        match in_force {
            Protection::Audit => self.row("Sandbox", "none; only the audit"),
            sandbox => self.row("Sandbox", &format!("{}; a probe write was refused", sandbox.name())),
        }
        for (kind, probe) in &probes {
            let Err(why) = probe else { break };
            self.note(&format!("{} does not work here: {why}", kind.name()));
        }
        match in_force {
            Protection::Audit => self.problem(
                "Nothing stops a worker from writing. A change fails its attempt afterwards.",
                if cfg!(target_os = "linux") { INSTALL_BUBBLEWRAP } else { "Run okstra outside other sandboxes." },
            ),
            Protection::Landlock => self.advise(
                "Landlock stops writes, but not a change of a file's mode or times, and Codex's shell keeps the \
                 network.",
                INSTALL_BUBBLEWRAP,
            ),
            _ => {}
        }
        in_force
    }

    fn worker(&mut self, check: &WorkerCheck, roster: &[Spec], sandbox: Protection) -> Value {
        let WorkerCheck { name, kind, protection, found } = check;
        let is_unused = roster.iter().all(|spec| spec.name != *name);
        let is_missing = found.as_ref().is_err_and(|failure| failure.cause == Cause::NotInstalled);
        match found {
            Ok(found) => {
                let version = found.version.as_ref().map(|number| format!("{number}, ")).unwrap_or_default();
                self.row(name, &format!("{version}{}", found.program.display()));
                if let Some(remedy) = found.login_remedy {
                    let consequence = match kind {
                        WorkerKind::KnownAgent if is_unused => ", so it works only where you name it",
                        _ => "; a keychain may hold one",
                    };
                    self.advise(&format!("No login of `{name}` was seen{consequence}."), remedy);
                }
                if let Some(caution) = &found.caution {
                    self.advise(&caution.message, caution.remedy);
                }
            }
            Err(_) if is_missing && is_unused && *kind == WorkerKind::KnownAgent => {
                self.absent.push(name.clone())
            }
            Err(failure) if is_missing && is_unused && *kind == WorkerKind::BuiltInAgent => {
                self.row(name, "not installed");
                self.note(&failure.remedy);
                self.advice.push(json!({ "message": failure.reason, "remedy": failure.remedy }));
            }
            // Nothing depends on it, and it may be another program of that name.
            Err(failure)
                if is_unused && matches!(kind, WorkerKind::BuiltInAgent | WorkerKind::KnownAgent) =>
            {
                self.row(name, "cannot run");
                self.advise(&failure.reason, &failure.remedy);
            }
            Err(failure) => {
                self.row(name, "cannot run");
                self.problem(&failure.reason, &failure.remedy);
            }
        }
        if *protection != sandbox {
            let message = format!("The sandbox is off for `{name}`, which leaves only the audit.");
            self.advise(&message, "Remove `sandbox = \"off\"` to have its writes refused.");
        }
        let found = found.as_ref().ok();
        json!({
            "name": name,
            "kind": if *kind == WorkerKind::Command { "command" } else { "agent" },
            "installed": !is_missing,
            "ready": found.is_some(),
            "path": found.map(|found| found.program.to_string_lossy()),
            "version": found.and_then(|found| found.version.as_ref()),
            "protection": protection.name(),
        })
    }

    fn row(&mut self, label: &str, state: &str) {
        self.text += &format!("{label:9} {state}\n");
    }

    fn note(&mut self, text: &str) {
        let indent = " ".repeat(10);
        let layout = textwrap::Options::new(80).initial_indent(&indent).subsequent_indent(&indent);
        let layout = layout.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
        self.text += &(textwrap::fill(text, layout) + "\n");
    }

    fn problem(&mut self, message: &str, remedy: &str) {
        self.note(&format!("Problem: {message}\n{remedy}"));
        self.problems.push(json!({ "message": message, "remedy": remedy }));
    }

    fn advise(&mut self, message: &str, remedy: &str) {
        self.note(&format!("{message}\n{remedy}"));
        self.advice.push(json!({ "message": message, "remedy": remedy }));
    }
}
