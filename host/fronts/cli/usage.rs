//! `usage-report`: what the agents themselves reported. Nothing is estimated, and unknown is never zero.

use std::collections::BTreeMap;

use clap::Args;
use serde::Serialize;
use serde_json::json;

use super::arguments::{Context, TaskArg};
use crate::base::error::Result;
use crate::base::text;
use crate::client::task::Task;
use crate::fronts::terminal::output::Output;
use crate::model::{Attempt, Ledger, Member, Usage};

#[derive(Args)]
#[command(after_help = "Example:\n  okstra usage-report limits")]
pub struct Arguments {
    #[command(flatten)]
    task: TaskArg,
}

/// Each sum covers the attempts that reported it, and is null when none did.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Sums {
    attempts: u64,
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    elapsed_ms: Option<u64>,
    cost_usd: Option<f64>,
    attempts_without_tokens: u64,
    attempts_without_cost: u64,
}

#[derive(Serialize)]
struct Row<'a> {
    task: &'a str,
    worker: &'a str,
    model: Option<&'a str>,
    #[serde(flatten)]
    sums: &'a Sums,
}

impl Sums {
    fn add(&mut self, usage: &Usage) {
        let counts = [
            (&mut self.input_tokens, usage.input_tokens),
            (&mut self.output_tokens, usage.output_tokens),
            (&mut self.elapsed_ms, usage.elapsed_ms),
        ];
        for (sum, reported) in counts {
            *sum = reported.map(|more| sum.unwrap_or(0).saturating_add(more)).or(*sum);
        }
        self.cost_usd = usage.cost_usd.map(|more| self.cost_usd.unwrap_or(0.0) + more).or(self.cost_usd);
        self.attempts += 1;
        self.attempts_without_tokens += u64::from(usage.input_tokens.is_none());
        self.attempts_without_cost += u64::from(usage.cost_usd.is_none());
    }

    fn describe(&self) -> String {
        let figure = |sum: Option<String>, unreported: u64| match sum {
            None => "unknown".into(),
            Some(sum) if unreported > 0 => format!("at least {sum}"),
            Some(sum) => sum,
        };
        let tokens =
            self.input_tokens.map(|input| format!("{input} in, {} out", self.output_tokens.unwrap_or(0)));
        format!(
            "{}; tokens {}; time {}; cost {}",
            text::count(self.attempts as usize, "attempt"),
            figure(tokens, self.attempts_without_tokens),
            figure(self.elapsed_ms.map(|ms| format!("{:.1} s", ms as f64 / 1000.0)), 0),
            figure(self.cost_usd.map(|cost| format!("${cost:.4}")), self.attempts_without_cost),
        )
    }
}

fn with_workers<D, R>(ledgers: Vec<Ledger<D, R>>) -> Vec<(Member, Attempt)> {
    let of_ledger =
        |Ledger { worker, attempts, .. }| attempts.into_iter().map(move |it| (worker.clone(), it));
    ledgers.into_iter().flat_map(of_ledger).collect()
}

impl Arguments {
    /// The named task, or else every discussion and every task that has been run.
    fn tasks(&self, context: &Context) -> Result<Vec<Task>> {
        let mut tasks = context.tasks(&self.task)?;
        if !context.asks_for_one_task(&self.task) {
            let project = context.project()?;
            for place in project.check_scope()?.lifecycles {
                tasks.push(project.task_at(place)?);
            }
        }
        Ok(tasks)
    }

    pub fn run(self, context: &Context) -> Result<Output> {
        let (mut groups, mut total) = (BTreeMap::<_, Sums>::new(), Sums::default());
        for task in self.tasks(context)? {
            let mut attempts = with_workers(task.list_calls()?.invocations);
            match task.attempts() {
                // The run that was named is that of a phase.
                Err(error) if error.code == "wrong-run" && !attempts.is_empty() => {}
                of_discussion => attempts.extend(with_workers(of_discussion?.invocations)),
            }
            for (worker, Attempt { usage, .. }) in attempts {
                let model = usage.model.clone().or(worker.model);
                groups.entry((task.key.to_string(), worker.id, model)).or_default().add(&usage);
                total.add(&usage);
            }
        }
        let rows: Vec<_> = groups
            .iter()
            .map(|((task, worker, model), sums)| Row { task, worker, model: model.as_deref(), sums })
            .collect();
        let line = |row: &Row| {
            format!(
                "{}, {}, model {}\n  {}\n",
                row.task,
                row.worker,
                row.model.unwrap_or("unknown"),
                row.sums.describe()
            )
        };
        let text = if rows.is_empty() {
            "No worker has run in this project.".into()
        } else {
            format!("{}Total\n  {}", rows.iter().map(line).collect::<String>(), total.describe())
        };
        Ok(Output::new(json!({"rows": rows, "total": total}), text))
    }
}
