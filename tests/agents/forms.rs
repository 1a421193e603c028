//! What a user sees of our form in the real, interactive Claude Code and Codex, in a tmux window of 80 by 24.

use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::{Value, json};

use crate::lead::{complete_a_draft, register};
use crate::machine::{Machine, offline};
use crate::model::{Answer, Model};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);
const LONG_REQUIREMENT: &str = "A client that goes over the limit is told when it may call again, in a header and \
    in the body, and its earlier calls of that day are still answered from the cache";
const DONE: &str = "Over to you.";

/// A tmux server of the test's own, with one window.
struct Window<'a> {
    machine: &'a Machine,
    server: Child,
    /// Every screen that was waited for.
    seen: Vec<String>,
}

impl<'a> Window<'a> {
    fn open(machine: &'a Machine, program: &[&str]) -> Self {
        machine.install("tmux");
        // Codex starts a daemon that would outlive the window. It cannot outlive a namespace of processes.
        let (mut contained, server) = (machine.command(machine.path("bin/bwrap")), tmux(machine));
        contained.args([
            "--dev-bind",
            "/",
            "/",
            "--unshare-pid",
            "--proc",
            "/proc",
            "--die-with-parent",
            "--",
        ]);
        contained.arg(server.get_program()).args(server.get_args()).args(["-f", "/dev/null", "-D"]);
        let server = contained.env("LANG", "C.UTF-8").spawn().unwrap();
        let window = Self { machine, server, seen: Vec::new() };
        let deadline = Instant::now() + PATIENCE;
        let mut open = tmux(machine);
        open.args(["-N", "new-session", "-d", "-x", "80", "-y", "24"]).args(program);
        while !open.output().unwrap().status.success() {
            assert!(Instant::now() < deadline, "tmux did not start");
            thread::sleep(Duration::from_millis(50));
        }
        window
    }

    fn press(&self, key: &str) {
        assert!(tmux(self.machine).args(["send-keys", key]).status().unwrap().success());
    }

    #[track_caller]
    fn wait_until(&mut self, is_there: impl Fn(&str) -> bool) -> String {
        let (deadline, mut earlier) = (Instant::now() + PATIENCE, String::new());
        loop {
            let captured = tmux(self.machine).args(["capture-pane", "-p"]).output().unwrap();
            let screen = String::from_utf8_lossy(&captured.stdout).into_owned();
            // A screen that is there twice was not caught half drawn.
            if is_there(&screen) && is_there(&earlier) {
                self.seen.push(screen.clone());
                return screen;
            }
            assert!(Instant::now() < deadline, "The screen stays at:\n{screen}");
            earlier = screen;
            thread::sleep(Duration::from_millis(50));
        }
    }

    #[track_caller]
    fn wait_for(&mut self, words: &str) -> String {
        self.wait_until(|screen| screen.contains(words))
    }

    /// Each word of a requirement, and the risks, have been on the screen, and nothing is published yet.
    #[track_caller]
    fn assert_review_was_seen(&self) {
        let seen = self.seen.join("\n");
        let draft = self.machine.okstra(&["discussion", "draft"]);
        let risks = draft["unverifiedScope"].as_array().unwrap();
        assert!(!risks.is_empty() && draft["revisions"] == json!([]));
        let risks = risks.iter().map(|risk| risk["text"].as_str().unwrap());
        for text in risks.chain(["N-0001 Allow 100 a day", LONG_REQUIREMENT, "Keep the constant"]) {
            for word in text.split_whitespace() {
                assert!(seen.contains(word), "{word:?} of {text:?} was never on the screen:\n{seen}");
            }
        }
        assert!(seen.contains("N-0001 Allow 100 a day") && seen.contains("Risks: not verified"), "{seen}");
    }

    #[track_caller]
    fn assert_published(&mut self) {
        self.wait_for(DONE);
        let revisions = self.machine.okstra(&["discussion", "revisions"])["revisions"].take();
        assert_eq!(revisions.as_array().unwrap().len(), 1, "{}", self.seen.join("\n"));
    }
}

impl Drop for Window<'_> {
    fn drop(&mut self) {
        let _ = tmux(self.machine).arg("kill-server").status();
        let _ = self.server.wait();
    }
}

fn tmux(machine: &Machine) -> Command {
    let mut tmux = machine.command(machine.path("bin/tmux"));
    tmux.env("LANG", "C.UTF-8").arg("-u").arg("-S").arg(machine.path("tmux.socket"));
    tmux
}

/// A machine with a complete draft, whose model calls `publish` at once.
fn about_to_publish(agent: &str, publish: &'static str) -> Machine {
    let model = Model::serve(move |request| {
        if request.tool_results() == 0 && request.body.contains("mcp__okstra") {
            Answer::Call(publish, json!({"direction": "Keep the constant"}))
        } else if request.tool_results() == 0 {
            Answer::Text("A title".into())
        } else {
            Answer::Text(DONE.into())
        }
    });
    let machine = Machine::new("bubblewrap", model);
    complete_a_draft(&machine);
    machine.okstra(&["discussion", "add-requirement", "--text", LONG_REQUIREMENT]);
    register(&machine, agent);
    machine
}

fn project(machine: &Machine) -> String {
    fs::canonicalize(machine.path("project")).unwrap().to_string_lossy().into()
}

fn confirms_in_claude_code(renderer: &str) {
    let machine = about_to_publish("claude", "mcp__okstra__publish");
    let mut state: Value = serde_json::from_str(&machine.read("home/.claude.json")).unwrap();
    state["hasCompletedOnboarding"] = true.into();
    state["customApiKeyResponses"] = json!({"approved": ["dummy-key"]});
    state["projects"][project(&machine)]["hasTrustDialogAccepted"] = true.into();
    machine.write("home/.claude.json", &state.to_string());
    machine.write("home/.claude/settings.json", &json!({"tui": renderer}).to_string());
    let mut window = Window::open(&machine, &["claude", "Publish it", "--allowedTools", "mcp__okstra"]);

    let mut screen = window.wait_for("esc to cancel");
    let alternate = tmux(&machine).args(["display-message", "-p", "#{alternate_on}"]).output().unwrap();
    assert_eq!(alternate.stdout.starts_with(b"1"), renderer == "fullscreen", "the setting was not taken");
    // The cursor's row and the count of fields above it tell one step from the next.
    let place = |screen: &str| {
        let form = screen.lines().skip_while(|line| !line.contains("requests your input"));
        form.filter(|line| line.contains('❯') || line.contains(" more")).collect::<String>()
    };
    while !screen.contains("❯ Agree") {
        window.press("Down");
        let before = place(&screen);
        screen = window.wait_until(|screen| place(screen) != before && screen.contains("esc to cancel"));
        assert!(screen.contains("Accept") && !place(&screen).contains("more lines"), "{screen}");
    }
    window.assert_review_was_seen();
    for (key, then) in [("Space", "Yes"), ("Down", "❯ Accept")] {
        window.press(key);
        window.wait_for(then);
    }
    window.press("Enter");
    window.assert_published();
}

/// DS-7
#[test]
fn claude_code_shows_the_requirements_and_the_risks() {
    offline("forms::claude_code_shows_the_requirements_and_the_risks", || confirms_in_claude_code("default"));
}

/// DS-7
#[test]
fn claude_code_shows_them_in_fullscreen_too() {
    offline("forms::claude_code_shows_them_in_fullscreen_too", || confirms_in_claude_code("fullscreen"));
}

/// DS-7
#[test]
fn codex_shows_the_requirements_and_the_risks() {
    offline("forms::codex_shows_the_requirements_and_the_risks", || {
        let machine = about_to_publish("codex", "mcp__okstra.publish");
        let trust = format!("[projects.'{}']\ntrust_level = 'trusted'", project(&machine));
        let settings = machine.read("home/.codex/config.toml");
        machine.write("home/.codex/config.toml", &format!("{settings}\n{trust}\n"));
        let mut window = Window::open(&machine, &["codex", "--model", "scripted", "Publish it"]);

        let mut page = 1;
        while window
            .wait_until(|it| it.contains(&format!("Page {page} of")) && it.contains("esc to cancel"))
            .contains("Next page")
        {
            window.press("Enter");
            page += 1;
        }
        window.wait_for("› 2. False");
        window.assert_review_was_seen();
        window.press("Up");
        window.wait_for("› 1. True");
        window.press("Enter");
        window.assert_published();
    });
}
