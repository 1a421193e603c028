//! A headless Firefox, driven by its Marionette protocol on a loopback port that it chooses itself.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::base64;

/// Without a name service, it reaches none of the servers that it would call at its start.
const PREFERENCES: &str = r#"
user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
"#;

pub struct Firefox {
    browser: Child,
    connection: BufReader<TcpStream>,
    _profile: TempDir,
}

impl Firefox {
    pub fn new() -> Self {
        let firefox = (which::which("firefox-esr").or_else(|_| which::which("firefox")))
            .expect("Firefox is not on PATH. scripts/setup installs it.");
        let profile = TempDir::new().unwrap();
        let file = |name| profile.path().join(name);
        fs::write(file("user.js"), PREFERENCES).unwrap();
        let mut command = Command::new(firefox);
        command.args(["--headless", "--marionette", "--no-remote", "--profile"]).arg(profile.path());
        command.env("HOME", profile.path()).stdout(Stdio::null()).stderr(File::create(file("log")).unwrap());
        let mut browser = command.spawn().unwrap();
        let port: u16 = loop {
            if let Ok(Ok(port)) = fs::read_to_string(file("MarionetteActivePort")).map(|it| it.trim().parse())
            {
                break port;
            }
            let is_running = browser.try_wait().unwrap().is_none();
            assert!(is_running, "Firefox ended:\n{}", fs::read_to_string(file("log")).unwrap());
            std::thread::sleep(Duration::from_millis(50));
        };
        let connection = BufReader::new(TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap());
        let mut firefox = Self { browser, connection, _profile: profile };
        let _greeting = firefox.receive();
        firefox.send("WebDriver:NewSession", json!({}));
        firefox
    }

    /// A message is its length, a colon and JSON.
    fn receive(&mut self) -> Value {
        let mut length = Vec::new();
        self.connection.read_until(b':', &mut length).unwrap();
        assert_eq!(length.pop(), Some(b':'), "Firefox closed the connection");
        let mut message = vec![0; String::from_utf8(length).unwrap().parse().unwrap()];
        self.connection.read_exact(&mut message).unwrap();
        serde_json::from_slice(&message).unwrap()
    }

    fn write(&mut self, method: &str, parameters: Value) -> std::io::Result<()> {
        let command = json!([0, 1, method, parameters]).to_string();
        self.connection.get_mut().write_all(format!("{}:{command}", command.len()).as_bytes())
    }

    fn send(&mut self, method: &str, parameters: Value) -> Value {
        self.write(method, parameters).unwrap();
        let [_kind, _id, error, mut result]: [Value; 4] = serde_json::from_value(self.receive()).unwrap();
        assert!(error.is_null(), "{method}: {error}");
        result["value"].take()
    }

    pub fn open_at(&mut self, file: &Path, anchor: &str) {
        self.send("WebDriver:Navigate", json!({"url": format!("file://{}#{anchor}", file.display())}));
    }

    pub fn evaluate(&mut self, expression: &str) -> Value {
        self.send("WebDriver:ExecuteScript", json!({"script": format!("return {expression}")}))
    }

    pub fn pdf(&mut self) -> Vec<u8> {
        base64::decode(self.send("WebDriver:Print", json!({})).as_str().unwrap())
    }
}

impl Drop for Firefox {
    fn drop(&mut self) {
        // Asked to quit, it takes its helper processes with it. Without a session it refuses, and is killed.
        let _ = self.write("Marionette:Quit", json!({}));
        if std::thread::panicking() {
            let _ = self.browser.kill();
        }
        let _ = self.browser.wait();
    }
}
