//! What okstra asks of the agent: to open a session, and to answer the instruction.

use std::path::PathBuf;

use agent_client_protocol::Agent;
use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::ConnectionTo;
use agent_client_protocol::v1::schema::{
    ClientCapabilities, FileSystemCapabilities, Implementation, InitializeRequest, NewSessionRequest,
    PromptRequest, SessionId, StopReason,
};

use super::{Habits, SharedTurn, errors, models};
use crate::workers::causes::Advice;
use crate::workers::{Cause, Failure};

/// An agent may end its turn at a refused tool call, to ask the user what to do instead. It is then told this.
const GO_ON: &str = "That tool call is not allowed here, and nobody can allow it. Go on without it, and then give \
                     the reply that the instruction asks for.";
/// An agent may end on a tool call, such as one that ticks off its plan. Asking costs less than a new attempt.
const REPLY_NOW: &str = "Now give the reply that the instruction asks for, whole, and call no tool after it.";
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
    /// Without an instruction no model is called, and the reply is the agent's version.
    pub async fn run(&self, agent: &ConnectionTo<Agent>) -> Result<String, Failure> {
        self.turn.lock().opening_request = Some("`initialize`");
        let version = self.initialize(agent).await?;
        self.turn.lock().opening_request = Some("`session/new`");
        // okstra never sends `authenticate`, which could open a browser or wait for a person.
        let opened = agent.send_request(NewSessionRequest::new(&self.folder)).block_task().await;
        let opened =
            opened.map_err(|error| errors::failure(&self.advice.while_starting(), &error, Cause::Exit))?;
        self.turn.lock().opening_request = Some("the choice of a model");
        let model = models::choose(self.model.as_deref(), agent, &opened, &self.advice).await?;
        self.turn.lock().opening_request = None;
        if self.instruction.is_empty() {
            return Ok(version.unwrap_or_else(|| "unknown version".into()));
        }
        self.turn.lock().begin(opened.session_id.clone(), model);
        self.prompt(agent, &opened.session_id).await
    }

    /// Gives the agent's own version, if it names one.
    async fn initialize(&self, agent: &ConnectionTo<Agent>) -> Result<Option<String>, Failure> {
        let files = FileSystemCapabilities::new().read_text_file(true).write_text_file(self.is_executor);
        let request = InitializeRequest::new(ProtocolVersion::V1)
            .client_capabilities(ClientCapabilities::new().fs(files))
            .client_info(Implementation::new("okstra", env!("CARGO_PKG_VERSION")));
        // The library itself refuses an answer that names another version.
        let answer = agent.send_request(request).block_task().await;
        let answer = answer
            .map_err(|error| errors::failure(&self.advice.while_starting(), &error, Cause::Incompatible))?;
        Ok(answer.agent_info.map(|agent| agent.version).filter(|version| !version.trim().is_empty()))
    }

    async fn prompt(&self, agent: &ConnectionTo<Agent>, id: &SessionId) -> Result<String, Failure> {
        let mut text = self.instruction.as_str();
        for _ in 0..=MOST_TIMES_TO_GO_ON {
            let mut request = PromptRequest::new(id.clone(), vec![text.into()]);
            if self.habits.wants_verbatim {
                request = request.meta(serde_json::Map::from_iter([("verbatim".to_owned(), true.into())]));
            }
            let answer = agent.send_request(request).block_task().await;
            let ended = self.turn.lock().end(answer.as_ref().ok());
            let stop_reason =
                answer.map_err(|error| errors::failure(&self.advice, &error, Cause::Exit))?.stop_reason;
            if let Some(error) = &ended.error {
                return Err(self.advice.failure_by_words(error, Cause::Exit));
            }
            let is_silent = ended.message.trim().is_empty();
            let has_ended_on_a_tool = ended.has_used_a_tool && stop_reason == StopReason::EndTurn;
            text = if is_silent && ended.had_a_refusal {
                GO_ON
            } else if is_silent && has_ended_on_a_tool && text != REPLY_NOW {
                REPLY_NOW
            } else {
                return self.reply(stop_reason, ended.message);
            };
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
}
