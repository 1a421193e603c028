//! One tab of a headless Chromium, driven by the DevTools protocol over a pipe, so that no port is opened.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::base64;

const FLAGS: [&str; 9] = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
];

pub struct Tab {
    browser: Child,
    commands: ChildStdin,
    answers: BufReader<ChildStdout>,
    session: Option<Value>,
    sent: u64,
    events: Vec<Value>,
    profile: TempDir,
}

impl Tab {
    pub fn new() -> Self {
        let chromium = which::which("chromium")
            .expect("chromium is not on PATH. Install it with: sudo apt-get install chromium");
        let profile = TempDir::new().unwrap();
        let mut command = Command::new("sh");
        // Chromium takes the protocol on descriptors 3 and 4.
        command
            .args(["-c", r#"exec "$@" 3<&0 4>&1 </dev/null >"$HOME/log" 2>&1"#, "sh"])
            .arg(chromium)
            .args(FLAGS);
        command.arg(format!("--user-data-dir={}", profile.path().display())).env("HOME", profile.path());
        // It refuses to start as root with its sandbox.
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let mut browser = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (commands, answers) =
            (browser.stdin.take().unwrap(), BufReader::new(browser.stdout.take().unwrap()));
        let mut tab =
            Self { browser, commands, answers, session: None, sent: 0, events: Vec::new(), profile };
        let target = tab.send("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        let mut attached = tab.send("Target.attachToTarget", json!({"targetId": target, "flatten": true}));
        tab.session = Some(attached["sessionId"].take());
        for domain in ["Page", "Network", "Log"] {
            tab.send(&format!("{domain}.enable"), json!({}));
        }
        tab
    }

    fn receive(&mut self) -> Value {
        let mut message = Vec::new();
        self.answers.read_until(0, &mut message).unwrap();
        let log = || std::fs::read_to_string(self.profile.path().join("log")).unwrap_or_default();
        assert_eq!(message.pop(), Some(0), "Chromium ended:\n{}", log());
        serde_json::from_slice(&message).unwrap()
    }

    pub fn send(&mut self, method: &str, parameters: Value) -> Value {
        self.sent += 1;
        let mut command = json!({"id": self.sent, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        self.commands.write_all(format!("{command}\0").as_bytes()).unwrap();
        loop {
            let mut message = self.receive();
            if message["id"] == self.sent {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    pub fn open(&mut self, file: &Path) {
        self.load(&format!("file://{}", file.display()));
    }

    /// As a reader does who was sent the address, and so does not have the page open yet.
    pub fn open_at(&mut self, file: &Path, anchor: &str) {
        self.load("about:blank");
        self.load(&format!("file://{}#{anchor}", file.display()));
    }

    fn load(&mut self, url: &str) {
        self.events.clear();
        self.send("Page.navigate", json!({"url": url}));
        while self.events("Page.loadEventFired").is_empty() {
            let event = self.receive();
            self.events.push(event);
        }
    }

    /// The parameters of each such event since the page was opened.
    pub fn events(&self, method: &str) -> Vec<&Value> {
        self.events.iter().filter(|event| event["method"] == method).map(|event| &event["params"]).collect()
    }

    /// Works also while the page's own scripts are off.
    pub fn evaluate(&mut self, expression: &str) -> Value {
        let mut answer =
            self.send("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}));
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        answer["result"]["value"].take()
    }

    /// The text of an element that a reader can see, with single spaces.
    pub fn text(&mut self, selector: &str) -> String {
        let text = self.evaluate(&format!("document.querySelector({selector:?}).innerText"));
        text.as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The value of `expression` for each element that matches, which it knows as `it`.
    pub fn each(&mut self, selector: &str, expression: &str) -> Value {
        self.evaluate(&format!("[...document.querySelectorAll({selector:?})].map(it => {expression})"))
    }

    /// With the mouse, so that it fails where something else covers the element.
    pub fn click(&mut self, selector: &str) {
        let middle = self.evaluate(&format!(
            "{{ const it = document.querySelector({selector:?}); it.scrollIntoView({{block: 'center'}}); \
             const box = it.getClientRects()[0]; [box.x + box.width / 2, box.y + box.height / 2] }}"
        ));
        for step in ["mousePressed", "mouseReleased"] {
            let event =
                json!({"type": step, "x": middle[0], "y": middle[1], "button": "left", "clickCount": 1});
            self.send("Input.dispatchMouseEvent", event);
        }
    }

    pub fn resize(&mut self, width: u32) {
        let metrics = json!({"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false});
        self.send("Emulation.setDeviceMetricsOverride", metrics);
    }

    pub fn emulate(&mut self, media: &str, scheme: &str) {
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        self.send("Emulation.setEmulatedMedia", json!({"media": media, "features": features}));
    }

    pub fn press_tab(&mut self) {
        self.press(json!({"key": "Tab", "windowsVirtualKeyCode": 9}));
    }

    pub fn press_enter(&mut self) {
        self.press(json!({"key": "Enter", "windowsVirtualKeyCode": 13, "text": "\r"}));
    }

    fn press(&mut self, mut key: Value) {
        for stroke in ["keyDown", "keyUp"] {
            key["type"] = stroke.into();
            self.send("Input.dispatchKeyEvent", key.clone());
        }
    }

    /// A PNG of the page, from its top to the end of an element.
    pub fn screenshot(&mut self, last: &str) -> Vec<u8> {
        let height =
            self.evaluate(&format!("document.querySelector({last:?}).getBoundingClientRect().bottom + 24"));
        let clip =
            json!({"x": 0, "y": 0, "width": self.evaluate("innerWidth"), "height": height, "scale": 1});
        decode(&self.send("Page.captureScreenshot", json!({"clip": clip, "captureBeyondViewport": true})))
    }

    pub fn pdf(&mut self) -> Vec<u8> {
        decode(&self.send("Page.printToPDF", json!({})))
    }
}

impl Drop for Tab {
    fn drop(&mut self) {
        // Asked to close, it takes its helper processes with it.
        let _ = self.commands.write_all(b"{\"id\": 0, \"method\": \"Browser.close\"}\0");
        let _ = std::io::copy(&mut self.answers, &mut std::io::sink());
        let _ = self.browser.wait();
    }
}

fn decode(answer: &Value) -> Vec<u8> {
    base64::decode(answer["data"].as_str().unwrap())
}
