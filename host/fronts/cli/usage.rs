//! `usage-report`. What no worker reported is `unknown`, and a sum that lacks an attempt is `at least` so much.

use clap::Args;
use serde_json::json;

use super::arguments::Context;
use super::looking_back::{OneOrEveryTask, named_task};
use crate::app::looking_back::usage::{self, PhaseRow, Sums, UsageReport, WorkerRow};
use crate::base::error::Result;
use crate::base::text;
use crate::fronts::terminal::output::Output;
use crate::model::TaskType;

#[derive(Args)]
#[command(after_help = "Example:\n  okstra usage-report limits")]
pub struct Arguments {
    #[command(flatten)]
    task: OneOrEveryTask,
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Output> {
        let (project, named) = (context.project()?, named_task(context, self.task)?);
        let nothing = match &named {
            Some(task) => format!("No worker has run for {}.", task.key.name()),
            None => "No worker has run in this project.".into(),
        };
        let report = usage::of(&project, named)?;
        Ok(Output::new(json!(report), if report.rows.is_empty() { nothing } else { in_words(&report) }))
    }
}

fn in_words(UsageReport { rows, phases, total }: &UsageReport) -> String {
    let of_a_worker = |WorkerRow { task, worker, model, sums }: &WorkerRow| {
        let who = format!("{task}, {worker}, model {}", model.as_deref().unwrap_or("unknown"));
        format!("{}\n  {}", text::one_line(&who), figures(sums))
    };
    let of_a_phase = |PhaseRow { phase, sums }: &PhaseRow| {
        format!("Phase {}\n  {}", phase.map_or("unknown", TaskType::word), figures(sums))
    };
    let mut lines: Vec<_> = rows.iter().map(of_a_worker).collect();
    // Until a task is run, the one phase would only repeat the total.
    if phases.iter().any(|row| row.phase != Some(TaskType::Discussion)) {
        lines.push(format!("\n{}\n", text::join(phases.iter().map(of_a_phase), "\n")));
    }
    lines.push(format!("Total\n  {}", figures(total)));
    lines.join("\n")
}

fn figures(sums: &Sums) -> String {
    let figure = |sum: Option<String>, unreported: u64| match sum {
        None => "unknown".into(),
        Some(sum) if unreported > 0 => format!("at least {sum}"),
        Some(sum) => sum,
    };
    let count = |sum: Option<u64>, unreported| figure(sum.map(|count| count.to_string()), unreported);
    let tokens = match (sums.input_tokens, sums.output_tokens) {
        (None, None) => "unknown".into(),
        (input, output) => format!(
            "{} in, {} out",
            count(input, sums.attempts_without_tokens),
            count(output, sums.attempts_without_output_tokens)
        ),
    };
    format!(
        "{}; tokens {tokens}; time {}; cost {}",
        text::count(sums.attempts as usize, "attempt"),
        figure(sums.elapsed_ms.map(|ms| format!("{:.1} s", ms as f64 / 1000.0)), sums.attempts_without_time),
        figure(sums.cost_usd.map(dollars), sums.attempts_without_cost),
    )
}

/// A cost that is not zero is never shown as zero.
fn dollars(cost: f64) -> String {
    let places = if cost > 0.0 { (-cost.log10()).ceil().max(4.0) as usize } else { 4 };
    format!("${cost:.places$}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_cost_keeps_a_digit() {
        assert_eq!([0.0, 0.00002, 12.5].map(dollars), ["$0.0000", "$0.00002", "$12.5000"]);
    }

    #[test]
    fn a_models_name_cannot_forge_a_row() {
        let model = Some("x\nTotal\u{2028}  1 attempt".into());
        let row = WorkerRow { task: "limits".into(), worker: "a".into(), model, sums: Sums::default() };
        let words = in_words(&UsageReport { rows: vec![row], phases: Vec::new(), total: Sums::default() });
        assert_eq!(words.lines().next(), Some("limits, a, model x Total   1 attempt"));
    }
}
