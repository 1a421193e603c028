//! `wizard`.

use clap::builder::PossibleValuesParser;
use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::arguments::Context;
use crate::base::error::Result;
use crate::base::text::shell_word;
use crate::fronts::terminal::messages;
use crate::fronts::terminal::output::Output;
use crate::fronts::wizard::{Outcome, Reached, Wizard};
use crate::fronts::wizard::{WizardQuestion, interactive};
use crate::fronts::wording::lifecycle::forecast;

#[derive(Args)]
#[command(after_help = "Examples:\n  okstra wizard\n  okstra wizard init --task-type discussion --json")]
pub struct Arguments {
    #[command(subcommand)]
    mode: Option<Mode>,
    /// Skip the question of the run's kind
    #[arg(long, global = true, ignore_case = true, value_parser = PossibleValuesParser::new(["discussion", "requirements-discovery", "implementation-planning"]))]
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
        let task_type = self.task_type.map(|typed| typed.parse()).transpose()?;
        let wizard = Wizard { project: context.project()?, task_type, lead: self.lead };
        let answers = match self.mode {
            Some(Mode::Step { answer }) => answer,
            _ if context.json => Vec::new(),
            _ => {
                let left = || Output::new(Value::Null, "Nothing was prepared.").next("okstra wizard");
                return Ok(interactive::ask(&wizard)?.map_or_else(left, done));
            }
        };
        Ok(match wizard.walk(&answers)? {
            Reached::Done(outcome) => done(outcome),
            Reached::Question(asked, answers) => question(&wizard, &asked, &answers),
        })
    }
}

fn done(outcome: Outcome) -> Output {
    let output = match outcome {
        Outcome::Prepared(run) => super::prepare::output(&run),
        Outcome::Started(status) => {
            forecast(&status).inspect(|forecast| messages::tell(forecast));
            super::task_output::output(&status)
        }
    };
    output.with("done", true)
}

fn question(wizard: &Wizard, asked: &WizardQuestion, answers: &[String]) -> Output {
    let root = wizard.project.root.to_string_lossy().into_owned();
    let task_type = wizard.task_type.map(|it| it.to_string());
    let settings =
        [("project-root", Some(&root)), ("task-type", task_type.as_ref()), ("lead", wizard.lead.as_ref())];
    let flags: String = (settings.into_iter().chain(answers.iter().map(|answer| ("answer", Some(answer)))))
        .filter_map(|(flag, value)| Some(format!(" --{flag} {}", shell_word(value?))))
        .collect();
    let next = format!("okstra wizard step{flags} --answer 'ANSWER'");
    let options: String = asked.rows().map(|(number, line)| format!("  {number} {line}\n")).collect();
    let text = format!("{}\n{options}{}", asked.prompt, asked.how_to_answer());
    Output::new(json!({"done": false, "step": asked, "answers": answers}), text).next_command(Some(next))
}
