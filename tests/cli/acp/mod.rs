//! The client of the Agent Client Protocol, against a scripted agent. `tests/agents` runs real ones.

mod access;
mod failures;
mod known;
mod replies;

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Ran, Shop, finding, prints};

impl Shop {
    /// Makes the command worker `name` an agent that follows `script`, as `agent.py` describes it. Where the script says
    /// nothing, the agent says what the command worker would print.
    fn speaks_acp(&self, name: &str, script: &Value, settings: &str) {
        let folder = self.worker_folder(name);
        fs::write(folder.join("agent.py"), include_str!("agent.py")).unwrap();
        fs::write(folder.join("script.json"), script.to_string()).unwrap();
        // The `python3` on PATH may be a version manager's script, which a cleared environment would break.
        let found = Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output();
        let python = Ran::from(found.unwrap()).exits(0).stdout;
        let command = format!("command = [\"sh\", {:?}]", folder.join("worker.sh"));
        let acp =
            format!("acp = [{:?}, {:?}, {folder:?}]\n{settings}", python.trim(), folder.join("agent.py"));
        let config = self.home.join("config.toml");
        fs::write(&config, fs::read_to_string(&config).unwrap().replace(&command, &acp)).unwrap();
    }

    /// An agent that finds one thing, unless its script says otherwise.
    fn researcher(&self, name: &str, script: &Value, settings: &str) {
        let reply = json!({"findings": [finding("The limit is one constant", "LIMIT = 100")]});
        self.worker(name, &[("research", prints(&reply))]);
        self.speaks_acp(name, script, settings);
    }

    /// All that okstra has sent the agent.
    fn sent_to(&self, name: &str) -> Vec<Value> {
        let lines = self.instruction(name, "received.jsonl");
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The parameters of each request of this method.
    fn requests(&self, name: &str, method: &str) -> Vec<Value> {
        let sent = self.sent_to(name).into_iter().filter(|message| message["method"] == method);
        sent.map(|message| message["params"].clone()).collect()
    }

    /// What okstra answered to the agent's request `id`: a result, or an error's message.
    #[track_caller]
    fn answer_to(&self, name: &str, id: &str) -> Result<Value, String> {
        let answer = self.sent_to(name).into_iter().find(|message| message["id"] == id).unwrap();
        answer.get("result").cloned().ok_or_else(|| answer["error"]["message"].as_str().unwrap().into())
    }

    /// Every file of the discussion's runs whose name ends so.
    fn stored(&self, ending: &str) -> String {
        let files =
            self.files(".okstra").into_iter().filter(|(path, _)| path.to_str().unwrap().ends_with(ending));
        files.map(|(_, bytes)| String::from_utf8(bytes).unwrap()).collect()
    }
}

/// These steps, and then the worker's reply.
fn and_replies(steps: impl IntoIterator<Item = Value>) -> Value {
    steps.into_iter().chain([json!({"work": "worker.sh"}), stops("end_turn")]).collect()
}

fn stops(reason: &str) -> Value {
    json!({"result": {"stopReason": reason}})
}

/// Asks whether a tool of this kind may be used on `path`. The options are in an order that tempts a wrong choice.
fn asks_permission(id: &str, kind: Option<&str>, path: &str) -> Value {
    let options = ["allow_always", "reject_always", "allow_once", "reject_once"]
        .map(|kind| json!({"optionId": kind, "name": kind, "kind": kind}));
    let call = json!({"toolCallId": id, "title": id, "kind": kind, "locations": [{"path": path}]});
    json!({"ask": "session/request_permission", "id": id, "params": {"toolCall": call, "options": options}})
}
