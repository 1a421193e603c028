//! The official TypeScript client, connected to `okstra mcp`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::Shop;

/// The protocol with `initialize`, and the one without. They ask the user in different ways.
pub const PROTOCOLS: [&str; 2] = ["handshake", "2026-07-28"];

/// A process that reads and prints one JSON value a line.
pub struct Peer {
    pub child: Child,
    stdout: BufReader<ChildStdout>,
}

impl Peer {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { stdout: BufReader::new(child.stdout.take().unwrap()), child }
    }

    pub fn send(&mut self, line: impl ToString) {
        self.send_bytes(line.to_string().as_bytes());
    }

    pub fn send_bytes(&mut self, line: &[u8]) {
        self.child.stdin.as_ref().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    #[track_caller]
    pub fn receive(&mut self) -> Value {
        let mut line = String::new();
        self.stdout.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|cause| panic!("{cause}: {line:?}"))
    }
}

impl Drop for Peer {
    /// Waiting closes stdin first, which ends it.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}

pub struct Client {
    pub peer: Peer,
}

impl Client {
    pub fn connect(shop: &Shop, protocol: &str, shows_forms: bool) -> Self {
        Self { peer: Peer::start(&mut Self::command(shop, protocol, shows_forms)) }
    }

    /// Starts the server in the home folder, and names these folders as its roots.
    pub fn connect_from_home(shop: &Shop, protocol: &str, roots: &[&str]) -> Self {
        let (mut node, home) = (Self::command(shop, protocol, false), shop.outside.path());
        node.current_dir(home).args(roots.iter().map(|root| format!("file://{}/{root}", home.display())));
        Self { peer: Peer::start(&mut node) }
    }

    /// A test's `PATH` has no bubblewrap, and here the kernel seems to have no Landlock either.
    #[cfg(target_os = "linux")]
    pub fn connect_without_a_sandbox(shop: &Shop) -> Self {
        let node = Self::command(shop, PROTOCOLS[0], true);
        let mut strace = shop.program(which::which("strace").expect("strace is installed"));
        strace.args(["-f", "-o", "/dev/null", "-e", "trace=landlock_create_ruleset"]);
        strace.args(["-e", "inject=landlock_create_ruleset:error=ENOSYS"]);
        Self { peer: Peer::start(strace.arg(node.get_program()).args(node.get_args())) }
    }

    fn command(shop: &Shop, protocol: &str, shows_forms: bool) -> Command {
        let build = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/mcp/build");
        let sources = concat!(include_str!("package-lock.json"), include_str!("client.ts"));
        let installed = fs::read_to_string(build.join("installed")).unwrap_or_default();
        assert!(installed == sources, "Install the MCP client: tests/mcp/install.sh");
        let mut node = shop.program(which::which("node").expect("Node.js is installed"));
        let forms = if shows_forms { "forms" } else { "no-forms" };
        node.arg(build.join("client.js")).args([env!("CARGO_BIN_EXE_okstra"), protocol, forms]);
        node
    }

    /// The next form, result or error.
    #[track_caller]
    pub fn outcome(&mut self) -> Value {
        loop {
            let line = self.peer.receive();
            if line["progress"].is_null() {
                return line;
            }
        }
    }

    #[track_caller]
    pub fn order(&mut self, order: Value) -> Value {
        self.peer.send(order);
        self.outcome()
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.order(json!({"do": "callTool", "name": tool, "arguments": arguments}))
    }

    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> Value {
        answer(self.call(tool, arguments))
    }

    /// Sends a call, and leaves its outcome to be read later.
    pub fn begin(&mut self, tool: &str, arguments: Value) {
        self.peer.send(json!({"do": "callTool", "name": tool, "arguments": arguments}));
    }

    /// Calls `run`, and follows the work to its end.
    #[track_caller]
    pub fn run(&mut self, arguments: Value) -> Value {
        let standing = self.ok("run", arguments);
        self.follow(standing)
    }

    #[track_caller]
    pub fn follow(&mut self, mut standing: Value) -> Value {
        while standing["working"] == true {
            standing = self.ok("run", standing["nextArguments"].take());
        }
        standing
    }

    #[track_caller]
    pub fn reply(&mut self, reply: Value) -> Value {
        self.order(json!({"do": "reply", "reply": reply}))
    }
}

#[track_caller]
pub fn answer(outcome: Value) -> Value {
    let answer = &outcome["result"]["structuredContent"];
    assert!(answer.is_object() && outcome["result"]["isError"] != true, "{outcome:#}");
    answer.clone()
}

#[track_caller]
pub fn refusal(outcome: Value) -> Value {
    assert_eq!(outcome["result"]["isError"], true, "{outcome:#}");
    let said: Value =
        serde_json::from_str(outcome["result"]["content"][0]["text"].as_str().unwrap()).unwrap();
    said["error"].clone()
}
