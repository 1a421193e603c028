//! Joins a tool's description and schemas to the function that answers it.

use std::pin::Pin;
use std::sync::Arc;

use rmcp::handler::server::tool::ToolRoute;
use rmcp::model::{CallToolResponse, JsonObject, Tool, ToolAnnotations};
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::calls::{self, ToolCall};
use super::{Server, refusals};
use crate::base::error::Result;
use crate::client::project::Project;

/// Records are only ever appended, and a resend is recognised.
pub fn appends() -> ToolAnnotations {
    ToolAnnotations::new().read_only(false).destructive(false).idempotent(true).open_world(false)
}

/// Without references, which not every model's API takes, and without Rust's number formats, which clients warn of.
pub fn schema<Shape: JsonSchema>() -> Arc<JsonObject> {
    let settings =
        SchemaSettings::draft2020_12().with(|it| (it.inline_subschemas, it.meta_schema) = (true, None));
    let mut schema = settings.into_generator().into_root_schema_for::<Shape>();
    RecursiveTransform(|part: &mut Schema| drop(part.remove("format"))).transform(&mut schema);
    schema.remove("title");
    Arc::new(std::mem::take(schema.ensure_object()))
}

pub type Answering<'a> = Pin<Box<dyn Future<Output = Result<CallToolResponse>> + Send + 'a>>;

/// The types give the tool's schemas. A refusal is an answer too, which the model can read and act on.
pub fn tool<Arguments: JsonSchema, Answer: JsonSchema>(
    name: &'static str,
    hints: &ToolAnnotations,
    description: &'static str,
    answer: impl for<'a> Fn(ToolCall<'a>) -> Answering<'a> + Send + Sync + 'static,
) -> ToolRoute<Server> {
    let described = Tool::new(name, description, schema::<Arguments>())
        .with_raw_output_schema(schema::<Answer>())
        .with_annotations(hints.clone());
    ToolRoute::new_dyn(described, move |call| {
        let answering = answer(call);
        Box::pin(async { Ok(answering.await.unwrap_or_else(refusals::refused)) })
    })
}

/// A tool that needs nothing but its arguments and the project.
pub fn blocking_tool<Arguments, Answer>(
    name: &'static str,
    hints: &ToolAnnotations,
    description: &'static str,
    answer: fn(Arguments, &Project) -> Result<Answer>,
) -> ToolRoute<Server>
where
    Arguments: JsonSchema + DeserializeOwned + Send + 'static,
    Answer: JsonSchema + Serialize + Send + 'static,
{
    tool::<Arguments, Answer>(name, hints, description, move |call| Box::pin(calls::at_once(call, answer)))
}
