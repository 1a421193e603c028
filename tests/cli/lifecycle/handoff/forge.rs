//! As much of GitHub's API as gh needs to list and open pull requests, on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};
use std::{env, thread};

use serde_json::{Value, json};

/// gh speaks plain HTTP to this one host, so a proxy can answer in its place.
pub const HOST: &str = "github.localhost";
const INSIDE: &str = "OKSTRA_TEST_OFFLINE";

/// Runs the calling test again, in a process that has a network of its own with only loopback, and `body` there.
pub fn offline(body: fn()) {
    if env::var_os(INSIDE).is_some() {
        return body();
    }
    let mut copy = Command::new(which::which("bwrap").expect("bubblewrap is missing: run scripts/setup"));
    copy.args(["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", "--"]);
    copy.arg(env::current_exe().unwrap())
        .args(["--exact", thread::current().name().unwrap()])
        .env(INSIDE, "1");
    let output = copy.output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains(" 1 passed"), "{said}");
}

/// Never one from `PATH`, which may be logged in.
pub fn installed_gh() -> PathBuf {
    assert!(env::var_os(INSIDE).is_some(), "gh runs only within `offline`");
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = env::var_os("OKSTRA_TEST_GH").map_or_else(|| root.join("target/gh"), PathBuf::from);
    folder.join("gh").canonicalize().expect("Install gh: tests/cli/install.sh")
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    /// `gh pr list`.
    List,
    /// The first of `gh pr create`.
    Repository,
    /// Its search for an open pull request.
    Search,
    Create,
}

/// What a test has the server do in place of its usual answer.
pub enum Mishap {
    Refuses(&'static str),
    /// It does what it is asked, and closes the connection.
    LosesItsAnswer,
    NeverAnswers,
}

type Script = Box<dyn FnMut(Request, &mut Vec<Value>) -> Option<Mishap> + Send>;

#[derive(Default)]
pub struct State {
    /// As a list gives them, and with the `input` that each was opened with.
    pub pull_requests: Vec<Value>,
    pub requests: Vec<Request>,
    pub script: Option<Script>,
    /// The commit that a new pull request's branch is at.
    pub head: String,
}

pub struct Forge {
    pub proxy: String,
    state: Arc<Mutex<State>>,
}

impl Forge {
    /// Serves until the test's process ends.
    pub fn serve() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let forge =
            Self { proxy: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default() };
        let state = forge.state.clone();
        thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let state = state.clone();
                thread::spawn(move || respond(&connection, &state));
            }
        });
        forge
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// The script sees each request before it is answered.
    pub fn on_request(
        &self,
        script: impl FnMut(Request, &mut Vec<Value>) -> Option<Mishap> + Send + 'static,
    ) {
        self.state().script = Some(Box::new(script));
    }

    pub fn attempts_to_open(&self) -> usize {
        self.state().requests.iter().filter(|request| **request == Request::Create).count()
    }
}

/// An open one into `main`.
pub fn pull_request(number: usize, owner: &str, branch: &str, commit: &str) -> Value {
    json!({
        "id": format!("PR_{number}"),
        "number": number,
        "url": url(number),
        "state": "OPEN",
        "body": "Its first body",
        "baseRefName": "main",
        "headRefName": branch,
        "headRefOid": commit,
        "headRepositoryOwner": {"login": owner},
        "isCrossRepository": owner != "acme",
    })
}

pub fn url(number: usize) -> String {
    format!("http://{HOST}/acme/shop/pull/{number}")
}

fn respond(mut connection: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let asked = read_request(connection)?;
    let query = asked["query"].as_str().unwrap_or_default();
    let names = [
        ("PullRequestList", Request::List),
        ("PullRequestForBranch", Request::Search),
        ("createPullRequest", Request::Create),
    ];
    let request =
        names.into_iter().find(|(name, _)| query.contains(name)).map_or(Request::Repository, |it| it.1);
    let mut locked = state.lock().unwrap();
    let State { script, pull_requests, requests, .. } = &mut *locked;
    requests.push(request);
    let answer = match script.as_mut().and_then(|script| script(request, pull_requests)) {
        None => json!({"data": locked.answer(request, &asked["variables"])}),
        Some(Mishap::Refuses(why)) => json!({"errors": [{"message": why}]}),
        Some(Mishap::LosesItsAnswer) => {
            locked.answer(request, &asked["variables"]);
            return Ok(());
        }
        Some(Mishap::NeverAnswers) => {
            drop(locked);
            return connection.read_to_end(&mut Vec::new()).map(drop);
        }
    };
    let answer = answer.to_string();
    write!(
        connection,
        "HTTP/1.1 200 \r\ncontent-type: application/json\r\ncontent-length: {}\r\n",
        answer.len()
    )?;
    write!(connection, "connection: close\r\n\r\n{answer}")
}

fn read_request(connection: &TcpStream) -> io::Result<Value> {
    let mut reader = BufReader::new(connection);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") && reader.read_line(&mut head)? > 0 {}
    let length = |line: &str| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok();
    let mut body = vec![0; head.lines().find_map(length).unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok(serde_json::from_slice(&body)?)
}

impl State {
    fn answer(&mut self, request: Request, variables: &Value) -> Value {
        let listed = |branch: &Value, states: &Value| {
            let is_wanted = |it: &&Value| {
                it["headRefName"] == *branch && states.as_array().unwrap().contains(&it["state"])
            };
            let nodes: Vec<_> = self.pull_requests.iter().rev().filter(is_wanted).collect();
            json!({"repository": {"pullRequests": {"totalCount": nodes.len(), "nodes": nodes}, "defaultBranchRef": {"name": "trunk"}}})
        };
        match request {
            Request::List => listed(&variables["headBranch"], &variables["state"]),
            Request::Search => listed(&variables["headRefName"], &variables["states"]),
            Request::Repository => json!({"repository": {
                "id": variables["owner"],
                "name": variables["name"],
                "owner": {"login": variables["owner"]},
                "defaultBranchRef": {"name": "trunk"},
                "viewerPermission": "WRITE",
            }}),
            Request::Create => {
                let (input, number) = (&variables["input"], self.pull_requests.len() + 1);
                let head = input["headRefName"].as_str().unwrap();
                let (owner, branch) =
                    head.split_once(':').unwrap_or((input["repositoryId"].as_str().unwrap(), head));
                let mut opened = pull_request(number, owner, branch, &self.head);
                (opened["body"], opened["baseRefName"]) =
                    (input["body"].clone(), input["baseRefName"].clone());
                opened["input"] = input.clone();
                self.pull_requests.push(opened);
                json!({"createPullRequest": {"pullRequest": {"id": format!("PR_{number}"), "url": url(number)}}})
            }
        }
    }
}
