//! `task handoff`, against a bare repository beside the project.

#[cfg(target_os = "linux")]
mod forge;
mod groups;
mod message;
#[cfg(target_os = "linux")]
mod pull_requests;
mod pushing;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::builders::part;
use crate::support::Shop;

const HAND_OFF: &str = "task handoff limits-api --action";

/// An accepted task, and a remote `origin` that has its base.
struct Accepted {
    shop: Shop,
    remote: Bare,
    branch: String,
    commit: String,
}

impl Accepted {
    fn new() -> Self {
        Self::of(Shop::accepted(&[part(1, &[])]))
    }

    fn of(shop: Shop) -> Self {
        let status = shop.ok("task status limits-api");
        Self {
            remote: Bare::origin_of(&shop),
            branch: text(&status["branch"]),
            commit: text(&status["head"]),
            shop,
        }
    }

    fn pushed(&self) -> Option<String> {
        self.remote.head_of(&self.shop, &self.branch)
    }

    fn handoff(&self) -> Value {
        self.shop.ok("task status limits-api")["handoff"].take()
    }
}

struct Bare(PathBuf);

impl Bare {
    fn new(shop: &Shop, path: &str) -> Self {
        let bare = Self(shop.root.with_file_name("forge").join(path));
        shop.git(&format!("init -q --bare -b main {}", bare.0.display()));
        bare
    }

    fn origin_of(shop: &Shop) -> Self {
        let bare = Self::new(shop, "acme/shop.git");
        shop.git(&format!("remote add origin {}", bare.0.display()));
        shop.git("push -q --no-verify origin main");
        bare
    }

    fn git(&self, shop: &Shop, line: &str) -> String {
        shop.git(&format!("--git-dir {} {line}", self.0.display())).trim().into()
    }

    fn refs(&self, shop: &Shop) -> Vec<String> {
        self.git(shop, "for-each-ref --format=%(refname)").lines().map(String::from).collect()
    }

    fn head_of(&self, shop: &Shop, branch: &str) -> Option<String> {
        Some(self.git(shop, &format!("for-each-ref --format=%(objectname) refs/heads/{branch}")))
            .filter(|it| !it.is_empty())
    }
}

#[track_caller]
fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text")).into()
}

fn write_script(path: &Path, commands: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, format!("#!/bin/sh\n{commands}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// The code, and the message with its hints.
#[track_caller]
fn refusal(answer: &Value) -> (String, String) {
    let error = &answer["error"];
    let hints: Vec<_> = error["hints"].as_array().unwrap().iter().map(text).collect();
    (text(&error["code"]), format!("{}\n{}", text(&error["message"]), hints.join("\n")))
}

/// The words after `okstra` in the last line that is a hand-off's command.
#[track_caller]
fn offered_resend(told: &str) -> String {
    let command = told.lines().rev().find_map(|line| line.trim().strip_prefix("okstra task handoff "));
    format!("task handoff {}", command.unwrap_or_else(|| panic!("no hand-off is offered in:\n{told}")))
}
