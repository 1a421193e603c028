//! A moment at which a worker owes a reply. An input names its scene in its first line, and the rest is the reply.

use serde_json::Value;

pub struct Scene<State> {
    pub name: &'static str,
    /// The attempt has begun.
    pub state: State,
    pub call: Value,
    /// Each of them is accepted.
    pub replies: Vec<Value>,
}

impl<State> Scene<State> {
    /// Each reply is one line, so that the mutator can edit it as JSON.
    pub fn inputs(&self) -> Vec<String> {
        self.replies.iter().map(|reply| format!("{}\n{reply}", self.name)).collect()
    }

    /// None for an input that names no scene.
    pub fn named_in<'a>(scenes: &'a [Self], input: &[u8]) -> Option<(&'a Self, String)> {
        let input = String::from_utf8_lossy(input);
        let (name, reply) = input.split_once('\n')?;
        Some((scenes.iter().find(|scene| scene.name == name)?, reply.into()))
    }
}

/// One of the replies in `tests/fixtures/replies`, which a model wrote.
pub fn model_written(name: &str) -> Value {
    let path = format!("{}/../tests/fixtures/replies/{name}.json", env!("CARGO_MANIFEST_DIR"));
    std::fs::read_to_string(path).unwrap().parse().unwrap()
}
