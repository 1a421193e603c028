//! `usage-report`: what the agents themselves reported. Nothing is estimated, and unknown is never zero.

use std::collections::BTreeMap;

use clap::Args;
use serde::Serialize;
use serde_json::{Value, json};

use super::arguments::{Context, TaskArg};
use super::output::Output;
use crate::base::error::Result;
use crate::client::json::Model;
use crate::client::task::call;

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
    fn add(&mut self, attempt: &Value) {
        let counts = [
            (&mut self.input_tokens, "inputTokens"),
            (&mut self.output_tokens, "outputTokens"),
            (&mut self.elapsed_ms, "elapsedMs"),
        ];
        for (sum, key) in counts {
            *sum = attempt[key].as_u64().map(|more| sum.unwrap_or(0).saturating_add(more)).or(*sum);
        }
        self.cost_usd =
            attempt["costUsd"].as_f64().map(|more| self.cost_usd.unwrap_or(0.0) + more).or(self.cost_usd);
        self.attempts += 1;
        self.attempts_without_tokens += u64::from(attempt["inputTokens"].is_null());
        self.attempts_without_cost += u64::from(attempt["costUsd"].is_null());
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
            crate::base::text::count(self.attempts as usize, "attempt"),
            figure(tokens, self.attempts_without_tokens),
            figure(self.elapsed_ms.map(|ms| format!("{:.1} s", ms as f64 / 1000.0)), 0),
            figure(self.cost_usd.map(|cost| format!("${cost:.4}")), self.attempts_without_cost),
        )
    }
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Output> {
        let ledgers = context
            .tasks(&self.task)?
            .iter()
            .map(|task| call!(task.read(), views.call_attempts()))
            .collect::<Result<Vec<_>>>()?;
        let (mut groups, mut total) = (BTreeMap::<_, Sums>::new(), Sums::default());
        for ledger in &ledgers {
            for invocation in ledger.list("invocations") {
                for attempt in invocation.list("attempts") {
                    let (worker, model) = (&invocation["worker"], attempt.maybe("model"));
                    groups
                        .entry((ledger.text("taskKey"), worker.text("id"), model.or(worker.maybe("model"))))
                        .or_default()
                        .add(attempt);
                    total.add(attempt);
                }
            }
        }
        let rows: Vec<_> =
            groups.iter().map(|(&(task, worker, model), sums)| Row { task, worker, model, sums }).collect();
        let line = |row: &Row| {
            format!(
                "{}, {}, model {}\n  {}\n",
                row.task,
                row.worker,
                row.model.unwrap_or("unknown"),
                row.sums.describe()
            )
        };
        let text = match rows.is_empty() {
            true => "No worker has run in this project.".into(),
            false => format!("{}Total\n  {}", rows.iter().map(line).collect::<String>(), total.describe()),
        };
        Ok(Output::new(json!({"rows": rows, "total": total}), text))
    }
}
