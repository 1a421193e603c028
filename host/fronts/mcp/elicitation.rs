//! Puts the confirmation form to the user, in either of the protocol's two ways.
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
use serde_json::{Value, json};

use super::Request;
use super::calls::{self, ToolCall};
use super::confirmation::{FormReply, Proposal, Publish};
use crate::base::error::{Error, Result};
use crate::base::random;

const FORM: &str = "confirmation";
const MOST_OPEN_FORMS: usize = 16;

/// The proposals whose reply will come in a later call. The client holds only a handle, which serves once.
#[derive(Default)]
pub struct OpenForms(Mutex<VecDeque<(String, Proposal)>>);

impl OpenForms {
    fn lock(&self) -> MutexGuard<'_, VecDeque<(String, Proposal)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn open(&self, proposal: Proposal) -> Result<String> {
        let (handle, mut forms) = (random::random_hex()?, self.lock());
        forms.truncate(MOST_OPEN_FORMS - 1);
        forms.push_front((handle.clone(), proposal));
        Ok(handle)
    }

    fn take(&self, handle: &str) -> Result<Proposal> {
        let mut forms = self.lock();
        let found = forms.iter().position(|(open, _)| open == handle).and_then(|index| forms.remove(index));
        found
            .map(|(_, proposal)| proposal)
            .ok_or_else(|| Error::new("stale-draft", "That form is no longer open."))
    }
}

/// It has a field, and no default, because a client may accept an empty form without showing it.
fn form(proposal: &Proposal) -> ElicitRequest {
    let confirm =
        json!({"type": "boolean", "title": "Publish this draft, with the direction and the risks shown"});
    let schema = json!({"type": "object", "properties": {"confirm": confirm}, "required": ["confirm"]});
    let form = json!({"mode": "form", "message": proposal.review, "requestedSchema": schema});
    ElicitRequest::new(serde_json::from_value(form).expect("the form is valid"))
}

fn reply_in(result: &Value) -> FormReply {
    match (result["action"].as_str(), result["content"]["confirm"].as_bool()) {
        (Some("accept"), Some(true)) => FormReply::Confirmed,
        (Some("accept"), Some(false)) | (Some("decline" | "cancel"), _) => FormReply::NotConfirmed,
        _ => FormReply::NotAsked,
    }
}

async fn ask_during_the_call(proposal: &Proposal, request: &Request) -> FormReply {
    let (peer, form) = (&request.peer, ServerRequest::ElicitRequest(form(proposal)));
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
            Ok(ClientResult::ElicitResult(result)) => reply_in(&json!(result)),
            _ => FormReply::NotAsked,
        },
    }
}

pub async fn publish(call: ToolCall<'_>) -> Result<CallToolResponse> {
    let (server, request) = (call.service, &call.request_context);
    let (proposal, reply) = if let Some(handle) = &call.request_state {
        let result = call.input_responses.as_ref().and_then(|results| results.get(FORM));
        (server.forms.take(handle)?, result.map_or(FormReply::NotAsked, reply_in))
    } else {
        let arguments: Publish = calls::read(&call)?;
        let proposal = server.blocking(move |project| arguments.propose(project)).await?;
        let elicitation = request.client_capabilities().and_then(|client| client.elicitation);
        let reply = if !elicitation.is_some_and(|it| it.supports_form()) {
            FormReply::NotAsked
        } else if request.protocol_version().is_none_or(|version| version.has_initialize()) {
            ask_during_the_call(&proposal, request).await
        } else {
            let forms = [(FORM.into(), InputRequest::Elicitation(form(&proposal)))];
            return Ok(
                InputRequiredResult::new(Some(forms.into()), Some(server.forms.open(proposal)?)).into()
            );
        };
        (proposal, reply)
    };
    server.blocking(move |_| proposal.conclude(reply)).await.map(calls::answered)
}
