//! Codex's own sandbox, which also keeps its shell off the network. Whether it works shows only inside okstra's, so a
//! script tries it there before it starts Codex.

use std::fs;
use std::path::Path;

use super::{Caution, Finding, left_in};
use crate::workers::cutting::one_line;
use crate::workers::launch::{Context, Launch};
use crate::workers::{Cause, Event, Failure, Protection};

/// With either of these among the worker's `args`, the user has chosen to do without.
const BYPASS_FLAGS: [&str; 2] = ["--dangerously-bypass-approvals-and-sandbox", "--yolo"];

/// Makes the launch that of `codex exec`, with a sandbox mode.
pub fn choose_at_start(launch: &mut Launch, context: &Context) {
    let is_bypassed = context.settings.args.iter().any(|word| BYPASS_FLAGS.contains(&word.as_str()));
    // It would keep the executor's shell from the package caches and the network, which the checks have.
    let wanted = if context.is_executor() || is_bypassed {
        "off"
    } else if context.protection == Protection::Audit {
        // Nothing else would keep the shell from writing outside the project, where the audit does not look.
        "required"
    } else {
        "preferred"
    };
    launch.words.splice(..0, ["/bin/sh", "-c", include_str!("codex-sandbox.sh")].map(Into::into));
    launch.set("OKSTRA_CODEX_SANDBOX", wanted);
    if wanted == "preferred" {
        make_daemon_folder();
    }
}

/// Codex's sandbox starts only if this folder exists, and inside ours Codex cannot make it.
fn make_daemon_folder() {
    use std::os::unix::fs::DirBuilderExt;
    let folder = format!("/tmp/codex-daemon-{}", rustix::process::geteuid().as_raw());
    fs::DirBuilder::new().mode(0o700).create(folder).ok();
}

pub fn stderr_event(line: String) -> Event {
    match line.strip_prefix("okstra: ") {
        Some(notice) => Event::Notice(notice.into()),
        None => Event::Diagnostic(line),
    }
}

/// Reads what the script has left in Codex's private home.
pub fn finding(home: &Path) -> Option<Finding> {
    let said = |file: &str| left_in(&home.join(file)).map(|text| one_line(&text, 300));
    let refusal =
        |reason: String, remedy: String| Finding::Fatal(Failure::new(Cause::Misconfigured, reason, remedy));
    if let Some(said) = said("full-access-failed") {
        return Some(refusal(
            format!(
                "`codex` needs the sandbox mode danger-full-access here, and a test command failed in that mode: {said}"
            ),
            "Managed settings can forbid that mode. If you have any, ask your administrator to allow it in Codex's \
             requirements.toml. Otherwise mend what Codex names, or replace the worker."
                .into(),
        ));
    }
    if let Some(said) = said("no-sandbox") {
        return Some(refusal(
            format!("`codex` has no sandbox of okstra's, and its own does not work here: {said}"),
            format!(
                "Allow user namespaces, remove any `sandbox = \"off\"`, or replace the worker. In a container that \
                 may be written to, put args = [\"{}\"] under [workers.codex] in config.toml.",
                BYPASS_FLAGS[0]
            ),
        ));
    }
    said("fell-back").map(|said| {
        Finding::Caution(Caution {
            message: format!(
                "The shell of `codex` has the network, because its own sandbox does not work inside okstra's: {said}"
            ),
            remedy: "okstra still refuses its writes. To keep it off the network too, use bubblewrap on a system that \
                     allows nested user namespaces, or choose a worker that has no shell.",
        })
    })
}
