//! Turns a command that an answer suggests into the call that does the same.

use std::fmt;

use rmcp::model::JsonObject;
use serde::Serialize;
use serde_json::{Value, json};

use super::table::{GROUPS, OWN_TOOLS};
use super::{ACTION, Action, Kind};

/// What a suggestion has where a person must fill something in.
const PLACEHOLDERS: [&str; 6] = ["NAME", "PATH", "TASK", "TEXT", "WHY", "DIR"];

#[derive(Serialize)]
pub struct Call {
    pub tool: &'static str,
    pub arguments: JsonObject,
}

pub fn names_a_command(text: &str) -> bool {
    ["okstra ", "git "].iter().any(|program| {
        text.starts_with(program) || [": ", "`"].iter().any(|mark| text.contains(&format!("{mark}{program}")))
    }) || text.contains(" --")
}

/// The words that follow the command's own, if they are that command.
fn after<'a>(command: &str, words: &'a [String]) -> Option<&'a [String]> {
    let verbs: Vec<_> = command.split(' ').filter(|word| !word.starts_with('-')).collect();
    let (start, rest) = words.split_at_checked(verbs.len())?;
    (start == verbs).then_some(rest)
}

impl Action {
    /// None unless the action can say all that the words do.
    fn arguments_for(&self, words: &[String]) -> Option<JsonObject> {
        let own_switches = || self.command.split(' ').filter(|it| it.starts_with('-') && !it.contains('='));
        let rest = after(self.command, words)?;
        if !own_switches().all(|switch| rest.iter().any(|word| word == switch)) {
            return None;
        }
        let mut rest = rest.iter().filter(|word| own_switches().all(|switch| switch != *word));
        let mut found = JsonObject::from_iter([(ACTION.into(), self.name.into())]);
        while let Some(word) = rest.next() {
            let flag = Some(word.as_str()).filter(|word| word.starts_with('-'));
            let argument = self.arguments().find(|argument| argument.flag == flag)?;
            let text = if flag.is_none() || argument.kind == Kind::Switch { word } else { rest.next()? };
            let value = match argument.kind {
                Kind::Document => continue,
                _ if PLACEHOLDERS.contains(&text.as_str()) => continue,
                Kind::OneOf(words) if !words.contains(&text.as_str()) => return None,
                Kind::Switch => Value::Bool(true),
                Kind::Number => text.parse::<u64>().ok()?.into(),
                Kind::Texts => json!([text]),
                _ => json!(text),
            };
            if found.insert(argument.name.into(), value).is_some() {
                return None;
            }
        }
        Some(found)
    }
}

impl Call {
    /// Whether each of the command's flags is in this call, or only marks something to fill in. Any other is the
    /// point of a hint, and the call would lose it.
    fn says_all_of(&self, command: &str) -> bool {
        let words = shlex::split(command).unwrap_or_default();
        let flags: Vec<_> = words.iter().skip_while(|word| !word.starts_with('-')).collect();
        let is_blank = |value: &str| value.chars().all(|it| it.is_ascii_uppercase() || it == ' ');
        let is_given = |flag: &str, value: &str| {
            self.arguments.get(flag.trim_start_matches('-')).is_some_and(|given| given == value)
        };
        flags.chunks(2).all(|pair| matches!(pair, [flag, value] if is_blank(value) || is_given(flag, value)))
    }

    pub fn has_an_action(&self) -> bool {
        self.arguments.contains_key(ACTION)
    }

    /// None for a command that no tool stands for, such as one in another project.
    pub fn for_command(command: &str) -> Option<Self> {
        let words = shlex::split(command.strip_prefix("okstra ")?)?;
        let grouped = GROUPS.iter().find_map(|group| {
            let arguments = group.actions.iter().find_map(|action| action.arguments_for(&words))?;
            Some(Self { tool: group.tool, arguments })
        });
        grouped.or_else(|| Self::of_its_own_tool(&words))
    }

    fn of_its_own_tool(words: &[String]) -> Option<Self> {
        let (command, tool, rest) =
            OWN_TOOLS.iter().find_map(|(command, tool)| Some((*command, *tool, after(command, words)?)))?;
        let has_flags = rest.iter().any(|word| word.starts_with('-'));
        // A flag of `run` changes what it does, and most stand for the user's consent.
        if rest.iter().any(|word| word == "--project-root") || (command == "run" && has_flags) {
            return None;
        }
        let task = match (command, rest) {
            ("discuss", [flag, task]) if flag == "--task" => Some(task),
            ("discuss", [_idea]) => return Some(Self { tool: "start", arguments: JsonObject::new() }),
            (_, [task]) if !has_flags => Some(task),
            (_, [task, flag, ..]) if !task.starts_with('-') && flag.starts_with('-') => Some(task),
            (_, []) => None,
            _ => return None,
        };
        Some(Self { tool, arguments: task.map(|task| ("task".into(), json!(task))).into_iter().collect() })
    }

    /// A hint that is a command, or ends in one, as one that names the tool.
    pub fn in_place_of(hint: &str) -> Option<String> {
        let start = if hint.starts_with("okstra ") { 0 } else { hint.find(": okstra ")? + ": ".len() };
        let (lead_in, command) = hint.split_at(start);
        let call = Self::for_command(command)?;
        let lead_in = lead_in.replace(" with: ", ": ").replace(", run: ", ": ");
        (call.has_an_action() || call.says_all_of(command)).then(|| format!("{lead_in}{call}"))
    }
}

impl fmt::Display for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Call {} with {}", self.tool, json!(self.arguments))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(command: &str) -> Value {
        json!(Call::for_command(command))
    }

    #[test]
    fn a_command_becomes_the_call_that_does_the_same() {
        for (command, tool, arguments) in [
            (
                "discussion apply 한도 --follow-up 'a b' --choice adopt --replace",
                "follow_up",
                json!({"action": "apply", "task": "한도", "followUp": "a b", "choice": "adopt", "replace": true}),
            ),
            ("discussion verify a", "inspect", json!({"action": "verify", "task": "a"})),
            (
                "discussion verify a --restore",
                "maintain",
                json!({"action": "restore_revisions", "task": "a"}),
            ),
            ("discussion repair a", "maintain", json!({"action": "repair", "task": "a"})),
            ("discussion repair a --dry-run", "inspect", json!({"action": "preview_repair", "task": "a"})),
            ("plan add a --file PLAN.md", "follow_up", json!({"action": "add_plan", "task": "a"})),
            ("discussion reopen a --reason 'WHY'", "reopen", json!({"task": "a"})),
            ("discuss --task a", "status", json!({"task": "a"})),
            ("discuss 'THE IDEA'", "start", json!({})),
            ("plan approve a", "approve_plan", json!({"task": "a"})),
        ] {
            assert_eq!(call(&format!("okstra {command}")), json!({"tool": tool, "arguments": arguments}));
        }
    }

    #[test]
    fn a_hint_names_a_tool_unless_that_would_lose_its_point() {
        let reworded = Call::in_place_of("To change it, run: okstra discussion reopen a --reason 'WHY'");
        assert_eq!(reworded.unwrap(), r#"To change it: Call reopen with {"task":"a"}"#);
        assert_eq!(Call::in_place_of("okstra discuss --task a").unwrap(), r#"Call status with {"task":"a"}"#);
        assert_eq!(Call::in_place_of("okstra task handoff a --action keep"), None);
    }

    #[test]
    fn a_command_that_a_call_would_change_stays_the_users() {
        for command in [
            "okstra run a --no-sandbox",
            "okstra discussion repair a --without-missing",
            "okstra discussion status a --project-root /elsewhere",
            "okstra discussion check, and then commit",
            "okstra install",
            "git add -- .okstra",
        ] {
            assert_eq!(call(command), Value::Null, "{command}");
        }
    }
}
