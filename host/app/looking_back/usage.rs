//! `usage-report`: what the workers themselves reported. Nothing is estimated, and unknown is never zero.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Discarded, named_or_all};
use crate::base::error::Result;
use crate::client::project::Project;
use crate::client::task::Task;
use crate::model::{Attempt, Ledger, Member, TaskType, Usage};

#[derive(Serialize)]
pub struct UsageReport {
    pub rows: Vec<WorkerRow>,
    /// In the order of the phases, and only those that had an attempt.
    pub phases: Vec<PhaseRow>,
    pub total: Sums,
}

#[derive(Serialize)]
pub struct WorkerRow {
    pub task: String,
    pub worker: String,
    pub model: Option<String>,
    #[serde(flatten)]
    pub sums: Sums,
}

#[derive(Serialize)]
pub struct PhaseRow {
    /// Null only where a ledger was edited, so that its attempt names no run.
    pub phase: Option<TaskType>,
    #[serde(flatten)]
    pub sums: Sums,
}

/// Each sum covers the attempts that reported it, and is null when none did.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sums {
    pub attempts: u64,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub elapsed_ms: Option<u64>,
    pub cost_usd: Option<f64>,
    /// Those without input tokens.
    pub attempts_without_tokens: u64,
    pub attempts_without_output_tokens: u64,
    pub attempts_without_time: u64,
    pub attempts_without_cost: u64,
    /// Some sum that is not null leaves out an attempt, and so is only a lower bound.
    pub partial: bool,
}

impl Sums {
    fn add(&mut self, usage: &Usage) {
        let counts = [
            (&mut self.input_tokens, &mut self.attempts_without_tokens, usage.input_tokens),
            (&mut self.output_tokens, &mut self.attempts_without_output_tokens, usage.output_tokens),
            (&mut self.elapsed_ms, &mut self.attempts_without_time, usage.elapsed_ms),
        ];
        for (sum, unreported, reported) in counts {
            *sum = reported.map(|more| sum.unwrap_or(0).saturating_add(more)).or(*sum);
            *unreported += u64::from(reported.is_none());
            self.partial |= sum.is_some() && *unreported > 0;
        }
        self.cost_usd = usage.cost_usd.map(|more| self.cost_usd.unwrap_or(0.0) + more).or(self.cost_usd);
        self.attempts_without_cost += u64::from(usage.cost_usd.is_none());
        self.partial |= self.cost_usd.is_some() && self.attempts_without_cost > 0;
        self.attempts += 1;
    }
}

pub fn of(project: &Project, named: Option<Task>) -> Result<UsageReport> {
    let (mut by_worker, mut by_phase) = (BTreeMap::<_, Sums>::new(), BTreeMap::<_, Sums>::new());
    let mut total = Sums::default();
    for task in named_or_all(project, named, Discarded::Included)? {
        for (worker, Attempt { run, usage, .. }) in attempts_of(&task)? {
            let model = usage.model.clone().or(worker.model);
            by_worker.entry((task.key.to_string(), worker.id, model)).or_default().add(&usage);
            by_phase.entry(phase_of(&run)).or_default().add(&usage);
            total.add(&usage);
        }
    }
    let rows =
        by_worker.into_iter().map(|((task, worker, model), sums)| WorkerRow { task, worker, model, sums });
    let phases = by_phase.into_iter().map(|(phase, sums)| PhaseRow { phase, sums });
    Ok(UsageReport { rows: rows.collect(), phases: phases.collect(), total })
}

fn attempts_of(task: &Task) -> Result<Vec<(Member, Attempt)>> {
    let mut attempts = with_workers(task.list_calls()?.invocations);
    match task.attempts() {
        // The run that was named is that of a phase.
        Err(error) if error.code == "wrong-run" && !attempts.is_empty() => {}
        of_discussion => attempts.extend(with_workers(of_discussion?.invocations)),
    }
    Ok(attempts)
}

fn with_workers<D, R>(ledgers: Vec<Ledger<D, R>>) -> Vec<(Member, Attempt)> {
    let of_ledger =
        |Ledger { worker, attempts, .. }| attempts.into_iter().map(move |it| (worker.clone(), it));
    ledgers.into_iter().flat_map(of_ledger).collect()
}

/// A manifest's path ends in `runs/PHASE/manifests/FILE`.
fn phase_of(run_manifest: &str) -> Option<TaskType> {
    run_manifest.rsplit('/').nth(2)?.parse().ok()
}
