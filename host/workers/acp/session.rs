//! What okstra asks of the agent: to open a session, and to answer the instruction.

use std::path::PathBuf;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    AuthMethod, AuthenticateRequest, ClientCapabilities, FileSystemCapabilities, Implementation,
    InitializeRequest, NewSessionRequest, NewSessionResponse, PromptRequest, SessionId, StopReason,
};
use agent_client_protocol::{Agent, Error, ErrorCode};

use super::{Habits, SharedTurn, models};
use crate::workers::causes::{self, Advice};
use crate::workers::{Cause, Failure};

/// An agent may end its turn at a refused tool call, to ask the user what to do instead. It is told this, so often.
const GO_ON: &str = "That tool call is not allowed here, and nobody can allow it. Go on without it, and then give \
                     the reply that the instruction asks for.";
const MOST_TIMES_TO_GO_ON: usize = 3;

pub struct Session {
    pub folder: PathBuf,
    pub instruction: String,
    pub model: Option<String>,
    pub is_executor: bool,
    pub habits: Habits,
    pub advice: Advice,
    pub turn: SharedTurn,
}

impl Session {
    pub async fn run(&self, agent: &ConnectionTo<Agent>) -> Result<String, Failure> {
        self.turn.lock().opening_request = Some("initialize");
        let logins = self.initialize(agent).await?;
        self.turn.lock().opening_request = Some("session/new");
        let opened = self.open(agent, &logins).await.map_err(|error| self.failure(&error))?;
        self.turn.lock().opening_request = None;
        let model = models::choose(self, agent, &opened).await?;
        self.turn.lock().begin(opened.session_id.clone(), model);
        self.prompt(agent, &opened.session_id).await
    }

    /// Gives the agent's ways to log in.
    async fn initialize(&self, agent: &ConnectionTo<Agent>) -> Result<Vec<AuthMethod>, Failure> {
        let files = FileSystemCapabilities::new().read_text_file(true).write_text_file(self.is_executor);
        let request = InitializeRequest::new(ProtocolVersion::V1)
            .client_capabilities(ClientCapabilities::new().fs(files))
            .client_info(Implementation::new("okstra", env!("CARGO_PKG_VERSION")));
        // The library itself refuses an answer that names another version.
        let answer = agent.send_request(request).block_task().await;
        Ok(answer.map_err(|error| self.failure_or(Cause::Incompatible, &error))?.auth_methods)
    }

    /// okstra starts no login that could open a browser or wait for a person.
    async fn open(
        &self,
        agent: &ConnectionTo<Agent>,
        logins: &[AuthMethod],
    ) -> Result<NewSessionResponse, Error> {
        let new_session = || agent.send_request(NewSessionRequest::new(&self.folder)).block_task();
        let is_offered = |id: &&&str| logins.iter().any(|login| *login.id().0 == ***id);
        let mut opened = new_session().await;
        for login in self.habits.silent_logins.iter().filter(is_offered) {
            if opened.as_ref().is_err_and(|error| error.code == ErrorCode::AUTH_REQUIRED)
                && agent.send_request(AuthenticateRequest::new(*login)).block_task().await.is_ok()
            {
                opened = new_session().await;
            }
        }
        opened
    }

    async fn prompt(&self, agent: &ConnectionTo<Agent>, id: &SessionId) -> Result<String, Failure> {
        for text in [self.instruction.as_str()].into_iter().chain([GO_ON; MOST_TIMES_TO_GO_ON]) {
            let answer =
                agent.send_request(PromptRequest::new(id.clone(), vec![text.into()])).block_task().await;
            let ended = self.turn.lock().end(answer.as_ref().ok());
            let stop_reason = answer.map_err(|error| self.failure(&error))?.stop_reason;
            if let Some(error) = &ended.error {
                return Err(self.advice.failure(causes::of_message(error).unwrap_or(Cause::Exit), error));
            }
            let is_stopped_by_a_refusal = ended.had_a_refusal && ended.message.trim().is_empty();
            if !is_stopped_by_a_refusal {
                return self.reply(stop_reason, ended.message);
            }
        }
        let remedy = "The attempt's log shows what it asked for. Retry, or replace the worker.";
        let reason = format!("`{}` kept asking for a tool that it may not use.", self.advice.worker);
        Err(Failure::new(Cause::EmptyReply, reason, remedy))
    }

    fn reply(&self, stop_reason: StopReason, message: String) -> Result<String, Failure> {
        let (cause, what) = match stop_reason {
            StopReason::EndTurn => return Ok(message),
            StopReason::MaxTokens => (Cause::Exit, "reached its model's limit of tokens"),
            StopReason::MaxTurnRequests => (Cause::Exit, "reached its limit of requests for one turn"),
            StopReason::Refusal => (Cause::Rejected, "refused the instruction"),
            _ => (Cause::Exit, "cancelled its own turn"),
        };
        let name = &self.advice.worker;
        let remedy = format!("Retry, choose another model with `{name}:MODEL`, or replace the worker.");
        Err(Failure::new(cause, format!("`{name}` {what}."), remedy))
    }

    pub fn failure(&self, error: &Error) -> Failure {
        self.failure_or(Cause::Exit, error)
    }

    /// `otherwise` is the cause of an error that names none.
    pub fn failure_or(&self, otherwise: Cause, error: &Error) -> Failure {
        let said = match &error.data {
            Some(data) => {
                format!("{}: {}", error.message, data.as_str().map_or(data.to_string(), Into::into))
            }
            None => error.message.clone(),
        };
        // Agents give the code for a missing login to other errors too, so their words count first.
        let cause = causes::of_message(&said).unwrap_or(match error.code {
            ErrorCode::AUTH_REQUIRED => Cause::NotLoggedIn,
            _ => otherwise,
        });
        self.advice.failure(cause, &said)
    }
}
