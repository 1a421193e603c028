//! A model server that says what a test tells it to, in four streaming formats.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

pub const INPUT_TOKENS: u64 = 120;
pub const OUTPUT_TOKENS: u64 = 7;
/// What a refresh of a login gives.
pub const FRESH_TOKEN: &str = "dummy-fresh-token";
const END_OF_CHAT: &str = "[DONE]";

#[derive(Debug, Clone)]
pub struct Request {
    /// The agent whose provider's API was called. Those that share one are told apart by the start of the path.
    pub agent: &'static str,
    /// The request line and the headers.
    pub head: String,
    pub body: String,
}

impl Request {
    /// How many tool calls of this conversation have been answered.
    pub fn tool_results(&self) -> usize {
        let kinds = [
            r#""type":"tool_result""#,
            r#""type":"function_call_output""#,
            r#""functionResponse":"#,
            r#""role":"tool""#,
        ];
        kinds.iter().map(|kind| self.body.matches(kind).count()).sum()
    }
}

pub enum Answer {
    Text(String),
    Call(&'static str, Value),
    Status(u16),
    /// A status with a provider's own words.
    Refusal(u16, &'static str),
}

pub struct Model {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

type Script = dyn Fn(&Request) -> Answer + Send + Sync;

impl Model {
    /// Serves until the test's process ends.
    pub fn serve(script: impl Fn(&Request) -> Answer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let model =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = model.requests.clone();
        let script: Arc<Script> = Arc::new(move |request| {
            requests.lock().unwrap().push(request.clone());
            script(request)
        });
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let script = script.clone();
                thread::spawn(move || respond(&connection, &*script));
            }
        });
        model
    }

    pub fn requests_of(&self, agent: &str) -> Vec<Request> {
        self.requests.lock().unwrap().iter().filter(|request| request.agent == agent).cloned().collect()
    }
}

fn respond(mut connection: &TcpStream, script: &Script) -> io::Result<()> {
    let (head, body) = read_request(connection)?;
    let path =
        head.split(' ').nth(1).and_then(|target| target.split('?').next()).unwrap_or_default().to_owned();
    let ask = |agent, stream: fn(&Answer, usize) -> Vec<Value>| {
        let request = Request { agent, head, body };
        match script(&request) {
            Answer::Status(status) => refusal(status, "scripted failure"),
            Answer::Refusal(status, words) => refusal(status, words),
            answer => (200, "text/event-stream", server_sent(&stream(&answer, request.tool_results()))),
        }
    };
    let (status, kind, content) = match path.as_str() {
        "/v1/messages" => ask("claude", anthropic),
        "/v1/responses" => ask("codex", openai),
        gemini if gemini.ends_with(":streamGenerateContent") => ask("gemini", google),
        "/grok/v1/chat/completions" => ask("grok", chat),
        "/copilot/v1/chat/completions" => ask("copilot", chat),
        "/opencode/v1/chat/completions" => ask("opencode", chat),
        "/grok/v1/models" => {
            let models = json!({ "data": [{ "id": "scripted" }, { "id": "chosen" }] });
            (200, "application/json", models.to_string())
        }
        "/oauth/token" => {
            let tokens = json!({ "access_token": FRESH_TOKEN, "refresh_token": FRESH_TOKEN });
            (200, "application/json", tokens.to_string())
        }
        _ => refusal(404, "scripted failure"),
    };
    let length = content.len();
    write!(connection, "HTTP/1.1 {status} \r\ncontent-type: {kind}\r\ncontent-length: {length}\r\n")?;
    write!(connection, "connection: close\r\n\r\n{content}")
}

fn read_request(connection: &TcpStream) -> io::Result<(String, String)> {
    let mut reader = BufReader::new(connection);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head)? > 0 {}
    let length = |line: &str| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok();
    let mut body = vec![0; head.lines().find_map(length).unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok((head, String::from_utf8_lossy(&body).into()))
}

fn refusal(status: u16, words: &str) -> (u16, &'static str, String) {
    let error = json!({ "error": { "code": status, "type": "scripted", "message": words } });
    (status, "application/json", error.to_string())
}

fn server_sent(events: &[Value]) -> String {
    let frame = |event: &Value| match event["type"].as_str() {
        Some(kind) => format!("event: {kind}\ndata: {event}\n\n"),
        None if event == END_OF_CHAT => format!("data: {END_OF_CHAT}\n\n"),
        None => format!("data: {event}\n\n"),
    };
    events.iter().map(frame).collect()
}

impl Answer {
    fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }
}

fn anthropic(answer: &Answer, turn: usize) -> Vec<Value> {
    let (block, delta, stop_reason) = match answer {
        Answer::Call(tool, input) => (
            json!({ "type": "tool_use", "id": format!("call_{turn}"), "name": tool, "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
            "tool_use",
        ),
        _ => (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": answer.text() }),
            "end_turn",
        ),
    };
    let message = json!({
        "id": format!("message_{turn}"), "type": "message", "role": "assistant", "model": "scripted",
        "content": [], "usage": { "input_tokens": INPUT_TOKENS, "output_tokens": 0 },
    });
    let usage = json!({ "output_tokens": OUTPUT_TOKENS });
    vec![
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ]
}

fn openai(answer: &Answer, turn: usize) -> Vec<Value> {
    let item = match answer {
        Answer::Call(tool, input) => {
            // Codex keeps an MCP server's tools in a namespace: `mcp__okstra.status`.
            let (namespace, name) =
                tool.split_once('.').map_or((None, *tool), |(space, name)| (Some(space), name));
            json!({
                "type": "function_call", "call_id": format!("call_{turn}"), "namespace": namespace, "name": name,
                "arguments": input.to_string(),
            })
        }
        _ => json!({
            "type": "message", "id": "message", "role": "assistant",
            "content": [{ "type": "output_text", "text": answer.text() }],
        }),
    };
    let total = INPUT_TOKENS + OUTPUT_TOKENS;
    let usage =
        json!({ "input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS, "total_tokens": total });
    vec![
        json!({ "type": "response.created", "response": { "id": "response" } }),
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": { "id": "response", "usage": usage } }),
    ]
}

/// The chat completions API, which local servers such as Ollama's speak too.
fn chat(answer: &Answer, turn: usize) -> Vec<Value> {
    let (delta, finish_reason) = match answer {
        Answer::Call(tool, input) => {
            let function = json!({ "name": tool, "arguments": input.to_string() });
            let call =
                json!({ "index": 0, "id": format!("call_{turn}"), "type": "function", "function": function });
            (json!({ "role": "assistant", "tool_calls": [call] }), "tool_calls")
        }
        _ => (json!({ "role": "assistant", "content": answer.text() }), "stop"),
    };
    let chunk = |choice: Value, usage: Value| {
        json!({
            "id": "chat", "object": "chat.completion.chunk", "created": 1, "model": "scripted",
            "choices": [choice], "usage": usage,
        })
    };
    let total = INPUT_TOKENS + OUTPUT_TOKENS;
    let usage =
        json!({ "prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS, "total_tokens": total });
    vec![
        chunk(json!({ "index": 0, "delta": delta }), Value::Null),
        chunk(json!({ "index": 0, "delta": {}, "finish_reason": finish_reason }), usage),
        json!(END_OF_CHAT),
    ]
}

fn google(answer: &Answer, _turn: usize) -> Vec<Value> {
    let part = match answer {
        Answer::Call(tool, input) => json!({ "functionCall": { "name": tool, "args": input } }),
        _ => json!({ "text": answer.text() }),
    };
    vec![json!({
        "candidates": [{ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" }],
        "usageMetadata": { "promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS },
    })]
}
