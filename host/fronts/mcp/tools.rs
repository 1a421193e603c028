//! The tools: how each is described, and which function answers it.

use std::sync::Arc;

use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, JsonObject, Tool, ToolAnnotations,
};
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Request, Server, answers, confirmation, elicitation, inputs, research};
use crate::base::error::{Error, Result};
use crate::client::project::Project;

/// Declares what tools take. A misspelt argument is refused, where passing over it would lose what the user said.
macro_rules! arguments {
    ($($item:item)*) => {
        $(#[derive(serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        $item)*
    };
}
pub(super) use arguments;

/// Without references, which not every model's API takes, and without Rust's number formats, which clients warn of.
fn schema<Shape: JsonSchema>() -> Arc<JsonObject> {
    let settings =
        SchemaSettings::draft2020_12().with(|it| (it.inline_subschemas, it.meta_schema) = (true, None));
    let mut schema = settings.into_generator().into_root_schema_for::<Shape>();
    RecursiveTransform(|part: &mut Schema| drop(part.remove("format"))).transform(&mut schema);
    schema.remove("title");
    Arc::new(std::mem::take(schema.ensure_object()))
}

fn tool<Arguments: JsonSchema, Answer: JsonSchema>(
    name: &'static str,
    hints: &ToolAnnotations,
    description: &'static str,
) -> Tool {
    Tool::new(name, description, schema::<Arguments>())
        .with_raw_output_schema(schema::<Answer>())
        .with_annotations(hints.clone())
}

pub fn catalogue() -> Vec<Tool> {
    // Records are only ever appended, and a resend is recognised.
    let appends =
        ToolAnnotations::new().read_only(false).destructive(false).idempotent(true).open_world(false);
    let reads = appends.clone().read_only(true);
    vec![
        tool::<inputs::Which, answers::Statuses>(
            "status",
            &reads,
            "Call this first. Says where one discussion stands, or each of the project's: its phase, the question \
             that waits for the user, and what is missing before it can be published.",
        ),
        tool::<inputs::Which, answers::Draft>(
            "draft",
            &reads,
            "Reads the whole draft: answers, decisions, requirements, scope, and the workers' claims with their \
             evidence and classification (agreed, contested, refuted or unverified). Also what the workers propose. \
             Show it to the user after research.",
        ),
        tool::<inputs::Start, answers::Started>(
            "start",
            &appends.clone().idempotent(false),
            "Starts a discussion from a description, a project file or a URL, or adds such an input to one. Runs \
             no worker yet. To resume a discussion, call status instead.",
        ),
        tool::<inputs::ConfirmSubject, answers::Written>(
            "confirm_subject",
            &appends,
            "Records the subject and the question to settle, once the user has agreed to both. Research needs them.",
        ),
        tool::<research::Research, answers::Researched>(
            "research",
            &appends.clone().open_world(true),
            "Runs the workers: they research the repository read-only, refute each other and answer direct \
             questions. It can take minutes and spends model tokens. After a cancellation or a timeout, call it \
             again: finished work is kept. Unchanged inputs are not researched twice.",
        ),
        tool::<inputs::Ask, answers::Written>(
            "ask",
            &appends,
            "Queues your question for the user. With `to`, it puts the user's question to one worker instead; \
             research then fetches the answer, and draft shows it.",
        ),
        tool::<inputs::Answer, answers::Written>(
            "answer",
            &appends,
            "Records the user's answer to one question. Give exactly one of text, option, acceptRecommendation and \
             defer. Never answer for the user.",
        ),
        tool::<inputs::Record, answers::Written>(
            "record",
            &appends,
            "Records one thing that the user said or accepted: a decision, a requirement, a scope entry, or material \
             for the next research. Publishing needs a requirement, an in-scope entry and an excluded one.",
        ),
        tool::<inputs::Correct, answers::Written>(
            "correct",
            &appends,
            "At the user's wish, withdraws a requirement or a scope entry (N- or B-, without text), or replaces an \
             answer or a decision (A- or D-, with text). The history is kept.",
        ),
        tool::<confirmation::Publish, answers::Publication>(
            "publish",
            &appends,
            "Asks the user, in a form of this client, to confirm the draft with its direction and risks. Only their \
             answer publishes the immutable revision. Where the client shows no form, nothing is published, and you \
             get a command to hand to the user. Never run that command yourself.",
        ),
        tool::<inputs::WriteBrief, answers::Brief>(
            "write_brief",
            &appends,
            "Writes one follow-up's brief, pinned to the latest revision. It does not start the follow-up.",
        ),
        tool::<inputs::Reopen, answers::Written>(
            "reopen",
            &appends,
            "At the user's wish, starts a new draft from the latest revision, which stays as it is.",
        ),
    ]
}

pub fn read<Arguments: DeserializeOwned>(call: &CallToolRequestParams) -> Result<Arguments> {
    serde_json::from_value(Value::Object(call.arguments.clone().unwrap_or_default())).map_err(|cause| {
        Error::usage(format!("These are not the arguments of {}: {cause}.", call.name))
            .hint("Follow the tool's input schema.")
    })
}

pub fn answered(answer: impl Serialize) -> CallToolResponse {
    CallToolResult::structured(json!(answer)).into()
}

async fn run<Arguments: DeserializeOwned + Send + 'static, Answer: Serialize + Send + 'static>(
    server: &Server,
    call: &CallToolRequestParams,
    tool: impl FnOnce(Arguments, &Project) -> Result<Answer> + Send + 'static,
) -> Result<CallToolResponse> {
    let arguments = read(call)?;
    server.blocking(move |project| tool(arguments, project)).await.map(answered)
}

pub async fn call(
    server: &Server,
    call: CallToolRequestParams,
    request: &Request,
) -> Result<CallToolResponse, ErrorData> {
    let outcome = match &*call.name {
        "status" => run(server, &call, inputs::Which::status).await,
        "draft" => run(server, &call, inputs::Which::draft).await,
        "start" => {
            let client = request.client_info().map(|client| client.name).unwrap_or_default();
            run(server, &call, move |it: inputs::Start, project| it.run(project, &client)).await
        }
        "confirm_subject" => run(server, &call, inputs::ConfirmSubject::run).await,
        "research" => research::run(server, &call, request).await,
        "ask" => run(server, &call, inputs::Ask::run).await,
        "answer" => run(server, &call, inputs::Answer::run).await,
        "record" => run(server, &call, inputs::Record::run).await,
        "correct" => run(server, &call, inputs::Correct::run).await,
        "publish" => elicitation::publish(server, &call, request).await,
        "write_brief" => run(server, &call, inputs::WriteBrief::run).await,
        "reopen" => run(server, &call, inputs::Reopen::run).await,
        other => return Err(ErrorData::invalid_params(format!("There is no tool {other}."), None)),
    };
    // As text alone, because some clients hold even an error's structured content against the output schema.
    let refused = |error: Error| {
        CallToolResult::error(vec![ContentBlock::text(json!({ "error": error }).to_string())]).into()
    };
    Ok(outcome.unwrap_or_else(refused))
}
