//! `wizard`.

use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::arguments::Context;
use super::output::Output;
use crate::base::error::Result;
use crate::base::text::{self, shell_word};
use crate::client::json::Model;
use crate::fronts::wizard::{Reached, Step, TASK_TYPES, Wizard, terminal};

#[derive(Args)]
#[command(after_help = "Examples:\n  okstra wizard\n  okstra wizard init --task-type discussion --json")]
pub struct Arguments {
    #[command(subcommand)]
    mode: Option<Mode>,
    /// Skip the question of the run's kind
    #[arg(long, global = true, ignore_case = true, value_parser = TASK_TYPES)]
    task_type: Option<String>,
    /// Who facilitates: terminal, claude-code, codex, gemini or external
    #[arg(long, global = true, value_name = "HOST")]
    lead: Option<String>,
}

#[derive(Subcommand)]
enum Mode {
    /// Begin, as `wizard` alone does. With --json, print the first question and end
    #[command(after_help = "Example:\n  okstra wizard init --task-type discussion")]
    Init,
    /// Print the question that follows these answers; after the last, prepare the run
    #[command(
        after_help = "Example:\n  okstra wizard step --task-type discussion --answer limits --answer 'Limit API calls' --json"
    )]
    Step {
        /// Every answer so far, in order: an option's value or number, or free text
        #[arg(long, allow_hyphen_values = true)]
        answer: Vec<String>,
    },
}

impl Arguments {
    pub fn run(self, context: &Context) -> Result<Output> {
        let task_type = self.task_type.map(|typed| typed.to_lowercase());
        let wizard = Wizard { project: context.project()?, task_type, lead: self.lead };
        let answers = match self.mode {
            Some(Mode::Step { answer }) => answer,
            _ if context.json => Vec::new(),
            _ => {
                let left = || Output::new(Value::Null, "Nothing was prepared.").next("okstra wizard");
                return Ok(terminal::ask(&wizard)?.map_or_else(left, prepared));
            }
        };
        Ok(match wizard.walk(&answers)? {
            Reached::Prepared(run) => prepared(run),
            Reached::Question(step, answers) => question(&wizard, &step, &answers),
        })
    }
}

fn prepared(mut run: Value) -> Output {
    run.texts("warnings").into_iter().for_each(text::warn);
    run["done"] = true.into();
    Output::of(run, super::prepare::describe)
}

fn question(wizard: &Wizard, step: &Step, answers: &[String]) -> Output {
    let root = wizard.project.root.to_string_lossy().into_owned();
    let settings = [
        ("project-root", Some(&root)),
        ("task-type", wizard.task_type.as_ref()),
        ("lead", wizard.lead.as_ref()),
    ];
    let flags: String = (settings.into_iter().chain(answers.iter().map(|answer| ("answer", Some(answer)))))
        .filter_map(|(flag, value)| Some(format!(" --{flag} {}", shell_word(value?))))
        .collect();
    let next = format!("okstra wizard step{flags} --answer 'ANSWER'");
    let options: String = step.rows().map(|(number, line)| format!("  {number} {line}\n")).collect();
    Output::of(json!({"done": false, "step": step, "answers": answers, "next": next}), |_| {
        format!("{}\n{options}{}", step.prompt, step.how_to_answer())
    })
}
