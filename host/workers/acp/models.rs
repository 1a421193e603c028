//! Has the agent use the model that the user named. An agent that cannot is a failure: another model must not answer
//! under that name.

use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    NewSessionResponse, SessionConfigId, SessionConfigKind, SessionConfigOptionCategory, SessionConfigSelect,
    SessionConfigSelectOption, SessionConfigSelectOptions, SetSessionConfigOptionRequest,
};
use agent_client_protocol::{Agent, ErrorCode, UntypedMessage};
use serde_json::json;

use super::errors;
use crate::workers::causes::Advice;
use crate::workers::{Cause, Failure};

const MOST_MODELS_LISTED: usize = 8;

/// Gives the model in use, where that is known.
pub async fn choose(
    wanted: Option<&str>,
    agent: &ConnectionTo<Agent>,
    opened: &NewSessionResponse,
    advice: &Advice,
) -> Result<Option<String>, Failure> {
    let Some(wanted) = wanted else {
        return Ok(model_option(opened).map(|(_, models)| models.current_value.to_string()));
    };
    let Some((option, models)) = model_option(opened) else {
        return choose_in_the_older_way(wanted, agent, opened, advice).await.map(|()| Some(wanted.into()));
    };
    let offered = offered(models);
    let Some(model) = offered.iter().find(|model| model.value.0.eq_ignore_ascii_case(wanted)) else {
        return Err(advice.failure(Cause::Rejected, &no_such_model(wanted, &offered)));
    };
    let request =
        SetSessionConfigOptionRequest::new(opened.session_id.clone(), option.clone(), model.value.clone());
    let answer = agent.send_request(request).block_task().await;
    answer
        .map(|_| Some(model.value.to_string()))
        .map_err(|error| errors::failure(advice, &error, Cause::Rejected))
}

fn model_option(opened: &NewSessionResponse) -> Option<(&SessionConfigId, &SessionConfigSelect)> {
    opened.config_options.iter().flatten().find_map(|option| {
        let is_the_model =
            option.category == Some(SessionConfigOptionCategory::Model) || *option.id.0 == *"model";
        match &option.kind {
            SessionConfigKind::Select(models) if is_the_model => Some((&option.id, models)),
            _ => None,
        }
    })
}

fn offered(models: &SessionConfigSelect) -> Vec<&SessionConfigSelectOption> {
    match &models.options {
        SessionConfigSelectOptions::Ungrouped(models) => models.iter().collect(),
        SessionConfigSelectOptions::Grouped(groups) => {
            groups.iter().flat_map(|group| &group.options).collect()
        }
        _ => Vec::new(),
    }
}

/// An agent may offer hundreds of models, so the likeliest come first.
fn no_such_model(wanted: &str, offered: &[&SessionConfigSelectOption]) -> String {
    let mut names: Vec<&str> = offered.iter().map(|model| &*model.value.0).collect();
    names.sort_by_cached_key(|name| (!name.contains(wanted), strsim::levenshtein(name, wanted)));
    let more = names.len().saturating_sub(MOST_MODELS_LISTED);
    names.truncate(MOST_MODELS_LISTED);
    let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
    format!("It has no model `{wanted}`. It offers {}{rest}.", names.join(", "))
}

/// `session/set_model` came before the session's options, and the library no longer has a type for it.
async fn choose_in_the_older_way(
    wanted: &str,
    agent: &ConnectionTo<Agent>,
    opened: &NewSessionResponse,
    advice: &Advice,
) -> Result<(), Failure> {
    let params = json!({ "sessionId": opened.session_id, "modelId": wanted });
    let request = UntypedMessage::new("session/set_model", params)
        .map_err(|error| errors::failure(advice, &error, Cause::Exit))?;
    match agent.send_request(request).block_task().await {
        Ok(_) => Ok(()),
        Err(error) if error.code == ErrorCode::METHOD_NOT_FOUND => {
            let name = &advice.worker;
            Err(Failure::new(
                Cause::Misconfigured,
                format!("`{name}` does not let okstra choose its model."),
                format!("Name no model for `{name}`, and put the agent's own flag for one in its `args`."),
            ))
        }
        Err(error) => Err(errors::failure(advice, &error, Cause::Rejected)),
    }
}
