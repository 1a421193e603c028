//! What every tool shares: reading its arguments, and the form of its answer.

use crate::client::project::Project;
use rmcp::handler::server::tool::ToolCallContext;
use rmcp::model::{CallToolResponse, CallToolResult};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Server;
use crate::base::error::{Error, Result};

/// Declares what tools take. A misspelt argument is refused, where passing over it would lose what the user said.
macro_rules! arguments {
    ($($item:item)*) => {
        $(#[derive(serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        $item)*
    };
}
pub(super) use arguments;

/// Declares what tools answer.
macro_rules! answers {
    ($($item:item)*) => {
        $(#[derive(Serialize, JsonSchema)]
        #[serde(rename_all = "camelCase")]
        $item)*
    };
}
pub(super) use answers;

pub type ToolCall<'a> = ToolCallContext<'a, Server>;

pub fn read<Arguments: DeserializeOwned>(call: &ToolCall) -> Result<Arguments> {
    serde_json::from_value(Value::Object(call.arguments.clone().unwrap_or_default())).map_err(|cause| {
        Error::usage(format!("These are not the arguments of {}: {cause}.", call.name))
            .hint("Follow the tool's input schema.")
    })
}

pub fn answered(answer: impl Serialize) -> CallToolResponse {
    CallToolResult::structured(json!(answer)).into()
}

/// Answers a call that needs nothing but its arguments and the project.
pub async fn at_once<Arguments: DeserializeOwned + Send + 'static, Answer: Serialize + Send + 'static>(
    call: ToolCall<'_>,
    answer: fn(Arguments, &Project) -> Result<Answer>,
) -> Result<CallToolResponse> {
    let arguments = read(&call)?;
    call.service.blocking(move |project| answer(arguments, project)).await.map(answered)
}
