//! The commands that a lead reaches as the `action` of a grouped tool.
//!
//! One table serves three ends: it gives each tool's schema, it turns a call into a command line, and it turns a
//! command that an answer names back into a call. A flag that the table lacks cannot be given, which is how a flag that
//! stands for the user's consent, or that names a program or a place outside the project, stays out of a lead's reach.

mod arguments;
mod command_line;
mod suggestions;
mod table;

use rmcp::model::JsonObject;
use serde_json::{Value, json};

pub use self::command_line::CommandLine;
pub use self::suggestions::{Call, names_a_command};
pub use self::table::{CONFIRM_BRIEF, FINALIZE_REPORT, GROUPS};
use crate::base::error::{Error, Result};
use crate::base::text;

const ACTION: &str = "action";

pub struct Group {
    pub tool: &'static str,
    pub effect: Effect,
    about: &'static str,
    actions: &'static [Action],
}

/// The most that any action of a group does.
#[derive(Clone, Copy)]
pub enum Effect {
    Reads,
    Adds,
    Replaces,
    ReplacesOrRunsWorkers,
}

pub struct Action {
    pub name: &'static str,
    /// The words after `okstra`, with the flags that make it this action.
    command: &'static str,
    needs: &'static [Argument],
    takes: &'static [Argument],
    about: &'static str,
}

struct Argument {
    name: &'static str,
    /// None for the command's one positional argument.
    flag: Option<&'static str>,
    kind: Kind,
    about: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Text,
    OneOf(&'static [&'static str]),
    Texts,
    Number,
    Switch,
    /// A text that the command reads from stdin, where a person would name a file.
    Document,
    FileOfTheProject,
    /// A file of the project that a manager's child is in.
    FileOfTheChild,
    /// The folder of another project that has a store.
    OtherProject,
}

impl Action {
    fn arguments(&self) -> impl Iterator<Item = &'static Argument> {
        self.needs.iter().chain(self.takes)
    }

    /// As in `apply(choice, task?)`.
    fn signature(&self) -> String {
        let needed = self.needs.iter().map(|argument| argument.name.to_string());
        let optional = self.takes.iter().map(|argument| format!("{}?", argument.name));
        format!("{}({})", self.name, text::join(needed.chain(optional), ", "))
    }

    /// A command's hint, with the names of this action's arguments in place of its flags.
    pub fn with_argument_names(&self, hint: &str) -> String {
        let renamed = |word: &str| {
            let flag = word.trim_end_matches(['.', ',', ':', ';']);
            let argument = self.arguments().find(|argument| argument.flag == Some(flag));
            argument.map_or(word.into(), |argument| word.replace(flag, argument.name))
        };
        text::join(hint.split(' ').map(renamed), " ")
    }
}

impl Argument {
    fn schema(&self) -> Value {
        let mut schema = match self.kind {
            Kind::OneOf(words) => json!({"type": "string", "enum": words}),
            Kind::Texts => json!({"type": "array", "items": {"type": "string"}}),
            Kind::Number => json!({"type": "integer"}),
            Kind::Switch => json!({"type": "boolean"}),
            Kind::Text
            | Kind::Document
            | Kind::FileOfTheProject
            | Kind::FileOfTheChild
            | Kind::OtherProject => {
                json!({"type": "string"})
            }
        };
        if !self.about.is_empty() {
            schema["description"] = self.about.into();
        }
        schema
    }
}

impl Group {
    pub fn description(&self) -> String {
        let lines = self.actions.iter().map(|action| format!("\n{}: {}", action.signature(), action.about));
        format!("{}{}", self.about, lines.collect::<String>())
    }

    /// One flat object, because not every model's API takes a choice among several.
    pub fn input_schema(&self) -> JsonObject {
        let names: Vec<_> = self.actions.iter().map(|action| action.name).collect();
        let mut properties =
            JsonObject::from_iter([(ACTION.into(), json!({"type": "string", "enum": names}))]);
        for argument in self.actions.iter().flat_map(Action::arguments) {
            properties.insert(argument.name.into(), argument.schema());
        }
        JsonObject::from_iter([
            ("type".into(), json!("object")),
            ("properties".into(), properties.into()),
            ("required".into(), json!([ACTION])),
            ("additionalProperties".into(), json!(false)),
        ])
    }

    pub fn action_in(&self, given: &JsonObject) -> Result<&'static Action> {
        let name = given.get(ACTION).and_then(Value::as_str);
        self.actions.iter().find(|action| Some(action.name) == name).ok_or_else(|| {
            let names = text::join(self.actions.iter().map(|action| action.name), ", ");
            Error::usage(format!("{} needs one of its actions.", self.tool))
                .hint(format!("Give action as one of: {names}."))
        })
    }
}

/// Each command that an action stands for, with the flags that the action gives it.
#[cfg(test)]
pub fn commands_of_actions() -> Vec<(String, Vec<&'static str>)> {
    let of_action = |action: &Action| {
        let (own_flags, verbs): (Vec<_>, Vec<_>) =
            action.command.split(' ').partition(|it| it.starts_with('-'));
        let own_flags = own_flags.into_iter().filter_map(|flag| flag.split('=').next());
        (verbs.join(" "), own_flags.chain(action.arguments().filter_map(|it| it.flag)).collect())
    };
    GROUPS.iter().flat_map(|group| group.actions).map(of_action).collect()
}

/// Each command that has a tool of its own, with the names of that tool's arguments.
#[cfg(test)]
pub fn commands_of_tools() -> Vec<(&'static str, Vec<String>)> {
    let routes = super::routes();
    let arguments_of = |tool: &str| {
        let route = routes.iter().find(|route| route.attr.name == tool).expect(tool);
        route.attr.input_schema["properties"].as_object().unwrap().keys().cloned().collect()
    };
    table::OWN_TOOLS.iter().map(|(command, tool)| (*command, arguments_of(tool))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn within_a_tool_a_name_has_one_schema_and_an_action_one_positional_argument() {
        for group in GROUPS {
            let schema = group.input_schema();
            for action in group.actions {
                assert!(action.arguments().filter(|it| it.flag.is_none()).count() <= 1, "{}", action.name);
                for argument in action.arguments() {
                    assert_eq!(schema["properties"][argument.name], argument.schema(), "{}", action.name);
                }
            }
        }
    }
}
