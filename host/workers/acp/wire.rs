//! Sorts the lines that an agent prints, since the library passes over what it cannot read without a word.

use agent_client_protocol::Error;
use agent_client_protocol::v1::schema::SessionNotification;
use serde::Deserialize;
use serde_json::Value;

#[derive(Debug, PartialEq)]
pub enum Line {
    Message(String),
    /// Agents print banners and logs on stdout too, some of them as JSON.
    Other,
    /// A piece of the reply that cannot be read. Without it, the rest could say the opposite.
    BrokenReply,
    /// The agent could not tell which request this error is for, so that request will never be answered.
    StrayError(Error),
}

#[derive(Deserialize)]
struct Envelope {
    jsonrpc: String,
    id: Option<Value>,
    method: Option<String>,
    #[serde(default)]
    params: Value,
    error: Option<Error>,
}

pub fn sort(line: &str) -> Line {
    let line = without_lone_surrogates(line);
    let names_the_reply = line.contains(r#""agent_message_chunk""#);
    match serde_json::from_str::<Envelope>(&line) {
        Err(_) if names_the_reply && line.contains(r#""jsonrpc""#) => Line::BrokenReply,
        Ok(Envelope { jsonrpc, id, method, params, error }) if jsonrpc == "2.0" => {
            let is_of_the_reply = names_the_reply && method.as_deref() == Some("session/update");
            match error {
                Some(error) if id.is_none() => Line::StrayError(error),
                _ if is_of_the_reply && SessionNotification::deserialize(&params).is_err() => {
                    Line::BrokenReply
                }
                _ => Line::Message(line),
            }
        }
        _ => Line::Other,
    }
}

/// JavaScript prints half of an emoji as `\ud83d` when it cuts a text there, and serde refuses the whole line for it.
fn without_lone_surrogates(line: &str) -> String {
    let unit_at = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(line.len()), line);
    while let Some(start) = rest.find('\\') {
        let (before, escape) = rest.split_at(start);
        let (length, is_lone) = match (unit_at(escape), escape.get(6..).and_then(unit_at)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, false),
            (Some(0xd800..0xe000), _) => (6, true),
            _ if escape.starts_with(r"\\") => (2, false),
            _ => (1, false),
        };
        mended.extend([before, if is_lone { "\u{fffd}" } else { &escape[..length] }]);
        rest = &escape[length..];
    }
    mended + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn piece(content: &str) -> String {
        let update = format!(r#"{{"sessionUpdate": "agent_message_chunk", "content": {content}}}"#);
        format!(
            r#"{{"jsonrpc": "2.0", "method": "session/update", "params": {{"sessionId": "1", "update": {update}}}}}"#
        )
    }

    #[test]
    fn half_of_an_emoji_costs_only_itself() {
        let says = |text: &str| piece(&format!(r#"{{"type": "text", "text": "{text}"}}"#));
        let sent = says(r"\ude00 not \ud83d\ude00 \\ud83d 한 safe \ud83d");
        assert_eq!(sort(&sent), Line::Message(says(r"� not \ud83d\ude00 \\ud83d 한 safe �")));
    }

    #[test]
    fn a_piece_of_the_reply_is_never_passed_over() {
        let whole = piece(r#"{"type": "text", "text": "not"}"#);
        for broken in [piece("7"), format!("Loading... {whole}"), whole[..whole.len() - 1].into()] {
            assert_eq!(sort(&broken), Line::BrokenReply, "{broken}");
        }
        for other in ["A banner", r#"{"level": "debug", "sent": "agent_message_chunk"}"#, "[1]"] {
            assert_eq!(sort(other), Line::Other, "{other}");
        }
    }
}
