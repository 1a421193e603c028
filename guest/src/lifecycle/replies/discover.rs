//! The reply to `discover`.

use serde::Deserialize;

use crate::base::text;
use crate::engine::reply::{self, List, RawQuestion, Unusable, Words, stored_text};
use crate::lifecycle::plan::validity::command_fault;
use crate::lifecycle::requirements::numbered_id;
use crate::model::TaskType;
use crate::model::lifecycle::{Category, Checks, Discovery, Reply, Requirement};

pub const EXAMPLE: &str = r#"{
  "category": "bugfix",
  "next": "error-analysis",
  "rationale": "Invoice exports lose their last page, and nothing yet shows why",
  "requirements": [{
    "text": "An invoice export holds every page of the invoice",
    "verify": "exporting an invoice of three pages gives three pages"
  }],
  "questions": [{
    "text": "Should invoice exports that were cut short be mailed again?",
    "options": ["Mail them again", "Leave them"],
    "recommended": "Leave them"
  }],
  "setup": "make deps",
  "checks": ["make test"],
  "lints": ["make lint"]
}"#;

const MOST_COMMANDS: usize = 10;

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Discover"))]
pub(crate) struct RawDiscovery {
    #[cfg_attr(test, schemars(with = "Category"))]
    category: Words,
    next: Option<Words>,
    rationale: Option<Words>,
    #[serde(default)]
    requirements: List<RawRequirement>,
    #[serde(default)]
    questions: List<RawQuestion>,
    /// A list is read as commands that run one after the other.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "Option<String>", description = ""))]
    setup: List<String>,
    #[serde(default)]
    checks: List<String>,
    #[serde(default)]
    lints: List<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Requirement"))]
#[serde(expecting = "a requirement with a text")]
struct RawRequirement {
    text: Words,
    verify: Option<Words>,
}

/// None where the editor names no phase. It cannot name one that skips the user's choice of a direction.
fn next_phase(written: Option<String>) -> Option<TaskType> {
    match written?.replace(['_', ' '], "-").to_ascii_lowercase().trim_matches('-') {
        "error-analysis" => Some(TaskType::ErrorAnalysis),
        "implementation-option-selection" | "option-selection" => Some(TaskType::OptionSelection),
        _ => None,
    }
}

fn commands(written: List<String>, root: &str) -> Result<Vec<String>, Unusable> {
    let mut commands = Vec::new();
    for command in written {
        commands.extend(super::command(Some(command), root)?.filter(|command| !commands.contains(command)));
        if commands.len() > MOST_COMMANDS {
            return Err(format!("it proposes more than {MOST_COMMANDS} commands of one kind"));
        }
    }
    match commands.iter().find_map(|command| Some((command, command_fault(command)?))) {
        Some((command, fault)) => Err(format!("the command {:?} {fault}", text::shorten(command, 60))),
        None => Ok(commands),
    }
}

pub fn read(printed: &str, root: &str) -> Result<Reply, Unusable> {
    let raw: RawDiscovery = reply::the_object(printed, &["category"], EXAMPLE)?;
    let category = text::shorten(&stored_text(Some(raw.category), root).unwrap_or_default(), 40);
    let category: Category = category
        .replace([' ', '-', '_'], "")
        .parse()
        .map_err(|_| format!("its category {category:?} is not one of {}", Category::WORDS.join(", ")))?;
    let texts =
        raw.requirements.into_iter().filter_map(|it| Some((stored_text(Some(it.text), root)?, it.verify)));
    let requirement = |(number, (text, verify))| Requirement {
        id: numbered_id(number),
        text,
        verify: stored_text(verify, root),
    };
    let setup = commands(raw.setup, root)?.join(" && ");
    let discovery = Discovery {
        category,
        next: next_phase(stored_text(raw.next, root)),
        rationale: stored_text(raw.rationale, root).unwrap_or_default(),
        requirements: (1..).zip(texts).map(requirement).collect(),
        proposed_checks: Checks {
            setup: (!setup.is_empty()).then_some(setup),
            checks: commands(raw.checks, root)?,
            lints: commands(raw.lints, root)?,
        },
    };
    Ok(Reply::Discovery { discovery, questions: super::questions(raw.questions, root) })
}
