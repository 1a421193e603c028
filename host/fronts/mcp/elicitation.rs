//! Puts a form to the user, in either of the protocol's two ways.
//!
//! Up to 2025-11-25 the server sends a request in the middle of the call. From 2026-07-28 it ends the call with the
//! form, and the client calls again with the reply. In both the reply comes from the client, and no argument that
//! a model writes can carry it.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rmcp::model::{
    CallToolResponse, CancelledNotificationParam, ClientResult, ElicitRequest, InputRequest,
    InputRequiredResult, ServerRequest,
};
use rmcp::service::PeerRequestOptions;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Request;
use super::calls::{self, ToolCall};
use super::sheet::Sheet;
use crate::base::error::{Error, Result};
use crate::base::random;
use crate::client::project::Project;

const FORM: &str = "confirmation";
const MOST_OPEN_FORMS: usize = 16;

/// Something that only the user may agree to. It is fixed before they are asked.
pub trait Form: Send + Sync {
    /// All that the user reads. It may be of any length, and is never cut.
    fn review(&self) -> &str;
    /// The label of the box that they tick.
    fn agreement(&self) -> &str;
    /// Acts on their reply, and gives the tool's answer. It may block.
    fn conclude(self: Box<Self>, reply: FormReply) -> Result<CallToolResponse>;
}

pub enum FormReply {
    Confirmed,
    NotConfirmed,
    /// The client shows no forms, or failed to show this one.
    NotAsked,
}

struct OpenForm {
    handle: String,
    tool: String,
    form: Box<dyn Form>,
    sheet: Sheet,
}

/// The forms whose reply will come in a later call. The client holds only a handle, which serves once.
#[derive(Default)]
pub struct OpenForms(Mutex<VecDeque<OpenForm>>);

impl OpenForms {
    fn lock(&self) -> MutexGuard<'_, VecDeque<OpenForm>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn open(&self, tool: &str, form: Box<dyn Form>, sheet: Sheet) -> Result<String> {
        let (handle, mut forms) = (random::random_hex()?, self.lock());
        forms.truncate(MOST_OPEN_FORMS - 1);
        forms.push_front(OpenForm { handle: handle.clone(), tool: tool.into(), form, sheet });
        Ok(handle)
    }

    fn take(&self, tool: &str, handle: &str) -> Result<OpenForm> {
        let mut forms = self.lock();
        let found = forms.iter().position(|open| open.handle == handle && open.tool == tool);
        found
            .and_then(|index| forms.remove(index))
            .ok_or_else(|| Error::new("stale-draft", "That form is no longer open."))
    }
}

fn elicit_request(sheet: &Sheet) -> ElicitRequest {
    ElicitRequest::new(serde_json::from_value(sheet.to_form()).expect("the form is valid"))
}

fn reply_in(result: &Value, sheet: &Sheet) -> FormReply {
    let is_agreed = result["content"].as_object().and_then(|content| sheet.is_agreed(content));
    match (result["action"].as_str(), is_agreed) {
        (Some("accept"), Some(true)) => FormReply::Confirmed,
        (Some("accept"), Some(false)) | (Some("decline" | "cancel"), _) => FormReply::NotConfirmed,
        _ => FormReply::NotAsked,
    }
}

async fn ask_during_the_call(sheet: &Sheet, request: &Request) -> FormReply {
    let (peer, form) = (&request.peer, ServerRequest::ElicitRequest(elicit_request(sheet)));
    let Ok(asked) = peer.send_cancellable_request(form, PeerRequestOptions::no_options()).await else {
        return FormReply::NotAsked;
    };
    let withdrawal = CancelledNotificationParam::new(Some(asked.id.clone()), None);
    tokio::select! {
        biased;
        () = request.ct.cancelled() => {
            let _ = peer.notify_cancelled(withdrawal).await;
            FormReply::NotConfirmed
        }
        result = asked.await_response() => match result {
            Ok(ClientResult::ElicitResult(result)) => reply_in(&json!(result), sheet),
            _ => FormReply::NotAsked,
        },
    }
}

/// Answers a tool whose arguments only say what the user is to be asked.
pub async fn ask<Arguments: DeserializeOwned + Send + 'static, Proposed: Form + 'static>(
    call: ToolCall<'_>,
    propose: impl FnOnce(Arguments, &Project) -> Result<Proposed> + Send + 'static,
) -> Result<CallToolResponse> {
    let (server, request) = (call.service, &call.request_context);
    let (form, reply) = if let Some(handle) = &call.request_state {
        let result = call.input_responses.as_ref().and_then(|results| results.get(FORM));
        let OpenForm { form, sheet, .. } = server.forms.take(&call.name, handle)?;
        (form, result.map_or(FormReply::NotAsked, |result| reply_in(result, &sheet)))
    } else {
        let arguments = calls::read(&call)?;
        let form: Box<dyn Form> =
            Box::new(server.blocking(move |project| propose(arguments, project)).await?);
        let client = request.client_info().map(|client| client.name).unwrap_or_default();
        let sheet = Sheet::new(&client, form.review(), form.agreement());
        let elicitation = request.client_capabilities().and_then(|client| client.elicitation);
        let reply = if !elicitation.is_some_and(|it| it.supports_form()) {
            FormReply::NotAsked
        } else if request.protocol_version().is_none_or(|version| version.has_initialize()) {
            ask_during_the_call(&sheet, request).await
        } else {
            let forms = [(FORM.into(), InputRequest::Elicitation(elicit_request(&sheet)))];
            let handle = server.forms.open(&call.name, form, sheet)?;
            return Ok(InputRequiredResult::new(Some(forms.into()), Some(handle)).into());
        };
        (form, reply)
    };
    server.blocking(move |_| form.conclude(reply)).await
}
