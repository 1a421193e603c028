//! A command's JSON as a lead reads it: with calls where it suggests commands.

use std::process::Output;

use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::fronts::mcp::actions::{Action, Call, names_a_command};
use crate::fronts::mcp::calls::answers;

answers! {
    #[derive(Default)]
    pub struct Outcome {
        /// False when a check found something, or the user did not agree.
        pub ok: bool,
        pub result: JsonObject,
        /// Pass these on, and run nothing that they name.
        pub notes: Vec<String>,
        pub next_tool: Option<String>,
        pub next_arguments: Option<JsonObject>,
        /// A command for the user, and never you, to run.
        pub for_user: Option<String>,
    }
}

#[derive(Deserialize)]
struct Refusal {
    code: String,
    message: String,
    hints: Vec<String>,
    #[serde(flatten)]
    details: JsonObject,
}

impl Refusal {
    fn into_error(self) -> Error {
        let error = self.hints.into_iter().fold(Error::new(&self.code, self.message), Error::hint);
        self.details.into_iter().fold(error, |error, (key, value)| error.detail(&key, value))
    }
}

/// Gives the error's hints as calls, or with the names of the action's arguments.
pub fn reworded(mut error: Error, action: &Action) -> Error {
    for hint in &mut error.hints {
        *hint = Call::in_place_of(hint).unwrap_or_else(|| renamed(action, hint));
    }
    error
}

/// A hint that still names a command afterwards goes to the user, who needs the flags as they are.
fn renamed(action: &Action, hint: &str) -> String {
    Some(action.with_argument_names(hint)).filter(|it| !names_a_command(it)).unwrap_or_else(|| hint.into())
}

impl Outcome {
    pub fn of(action: &Action, printed: &Output) -> Result<Self> {
        let stderr = String::from_utf8_lossy(&printed.stderr);
        let mut result: JsonObject = serde_json::from_slice(&printed.stdout).map_err(|_| {
            let (name, status) = (action.name, printed.status);
            Error::new("io", format!("{name} ended without an answer ({status}). {}", stderr.trim()))
        })?;
        if let Some(refusal) = result.get("error").and_then(|error| Refusal::deserialize(error).ok()) {
            return Err(reworded(refusal.into_error(), action));
        }
        let next = result.shift_remove("next").and_then(|next| next.as_str().map(String::from));
        let call = next.as_deref().and_then(Call::for_command);
        result.get_mut("steps").into_iter().for_each(|steps| each_text(steps, as_call));
        reword(&mut result);
        Ok(Self {
            ok: printed.status.success(),
            result,
            notes: stderr.lines().map(|line| line.trim_start_matches("warning: ").into()).collect(),
            for_user: next.filter(|_| call.is_none()),
            next_tool: call.as_ref().map(|call| call.tool.into()),
            next_arguments: call.map(|call| call.arguments),
        })
    }
}

fn reword(fields: &mut JsonObject) {
    // These name steps as a terminal takes them.
    fields.retain(|key, _| key != "nextStep" && key != "nextSteps");
    for (key, value) in fields {
        match key.as_str() {
            "next" => each_text(value, as_call),
            "hints" | "problems" => each_text(value, as_advice),
            "remedy" => each_text(value, |remedy| Some(for_the_user(remedy).into())),
            _ => {}
        }
        let inner = match value {
            Value::Array(entries) => entries.as_mut_slice(),
            one => std::slice::from_mut(one),
        };
        inner.iter_mut().filter_map(Value::as_object_mut).for_each(reword);
    }
}

/// Replaces a text, or each text of a list, where `replacement` has something for it.
fn each_text(value: &mut Value, replacement: fn(&str) -> Option<Value>) {
    if let Value::Array(entries) = value {
        entries.iter_mut().for_each(|entry| each_text(entry, replacement));
    } else if let Some(replaced) = value.as_str().and_then(replacement) {
        *value = replaced;
    }
}

fn as_call(command: &str) -> Option<Value> {
    let for_user = || names_a_command(command).then(|| json!({"forUser": command}));
    Call::for_command(command).map(|call| json!(call)).or_else(for_user)
}

fn for_the_user(advice: &str) -> String {
    format!("Tell the user, and run nothing yourself: {advice}")
}

fn as_advice(sentence: &str) -> Option<Value> {
    let for_user = || names_a_command(sentence).then(|| for_the_user(sentence));
    Call::in_place_of(sentence).or_else(for_user).map(Value::String)
}
