//! One JSON-RPC message a line, on stdin and stdout.
//!
//! The SDK's own transport passes over a line that is not JSON in silence, and answers a malformed request without
//! its id. Either leaves a client waiting.

use std::io::{self, BufRead, Read, Write};
use std::sync::Arc;

use rmcp::model::{ClientJsonRpcMessage, ErrorCode, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::paging::Pages;

const LINE_LIMIT: u64 = 16 << 20;

pub struct Lines {
    incoming: mpsc::UnboundedReceiver<ClientJsonRpcMessage>,
    has_asked: bool,
    pages: Arc<Pages>,
}

impl Lines {
    /// Reads on a plain thread, because the runtime would wait for a blocked read of its own when it shuts down.
    pub fn open(pages: Arc<Pages>) -> Self {
        let (sender, incoming) = mpsc::unbounded_channel();
        std::thread::spawn(move || read_all(&sender));
        Self { incoming, has_asked: false, pages }
    }
}

fn write(message: &impl serde::Serialize) -> io::Result<()> {
    let line = serde_json::to_string(message)? + "\n";
    let mut stdout = io::stdout().lock();
    stdout.write_all(line.as_bytes()).and_then(|()| stdout.flush())
}

fn refuse(id: &Value, code: ErrorCode, message: String) -> io::Result<()> {
    let id = Some(id).filter(|id| id.is_string() || id.is_number());
    write(&json!({"jsonrpc": "2.0", "id": id, "error": ErrorData::new(code, message, None)}))
}

fn read_all(sender: &mpsc::UnboundedSender<ClientJsonRpcMessage>) -> io::Result<()> {
    let mut stdin = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        match stdin.by_ref().take(LINE_LIMIT).read_until(b'\n', &mut line)? as u64 {
            0 => return Ok(()),
            LINE_LIMIT if !line.ends_with(b"\n") => {
                stdin.skip_until(b'\n')?;
                let message = format!("A message is over the limit of {} MiB.", LINE_LIMIT >> 20);
                refuse(&Value::Null, ErrorCode::INVALID_REQUEST, message)?;
            }
            _ if line.trim_ascii().is_empty() => {}
            _ => {
                if let Some(message) = parse(&line)? {
                    sender.send(message).map_err(|_| io::ErrorKind::BrokenPipe)?;
                }
            }
        }
    }
}

/// None for a malformed line, which has then had its answer.
fn parse(line: &[u8]) -> io::Result<Option<ClientJsonRpcMessage>> {
    let value: Value = match serde_json::from_slice(line) {
        Ok(value) => value,
        Err(cause) => {
            return refuse(&Value::Null, ErrorCode::PARSE_ERROR, format!("Not JSON: {cause}."))
                .map(|()| None);
        }
    };
    let has = |key| value.get(key).is_some();
    let wants_answer = if has("method") {
        has("id") || !value["method"].is_string()
    } else {
        !has("result") && !has("error")
    };
    match ClientJsonRpcMessage::deserialize(&value) {
        Ok(request @ JsonRpcMessage::Request(_)) => Ok(Some(request)),
        message if !wants_answer => Ok(message.ok()),
        _ => {
            refuse(&value["id"], ErrorCode::INVALID_REQUEST, "Not a JSON-RPC request.".into()).map(|()| None)
        }
    }
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(
        &mut self,
        mut message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.has_asked |= matches!(message, JsonRpcMessage::Request(_));
        self.pages.fit(&mut message);
        std::future::ready(write(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            match self.incoming.recv().await? {
                // Before the handshake, the SDK would end the session over a reply to nothing.
                JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_) if !self.has_asked => {}
                message => return Some(message),
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
