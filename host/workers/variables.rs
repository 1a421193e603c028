//! The environment that okstra and its workers need. A lead may start the MCP server with less than the terminal has,
//! so its registration names these.

use std::collections::BTreeSet;
use std::env;

use super::agents;

/// Each agent lists its own besides. A `*` stands for any beginning or end of a name.
const SHARED: &[&str] = &[
    "OKSTRA_HOME",
    "XDG_*",
    // The way to a model.
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "no_proxy",
    "NODE_EXTRA_CA_CERTS",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    // Providers that several agents can use.
    "*_API_KEY",
    "AWS_*",
    "AZURE_*",
    "GOOGLE_APPLICATION_CREDENTIALS",
    // A login in the desktop's keyring.
    "DBUS_SESSION_BUS_ADDRESS",
    // A hand-off.
    "SSH_AUTH_SOCK",
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "GH_*",
    "GITLAB_TOKEN",
    "GNUPGHOME",
    // Panes.
    "TMUX",
    "TMUX_PANE",
    "CMUX_WORKSPACE_ID",
    "CMUX_SURFACE_ID",
    "CMUX_SOCKET_PATH",
];

/// The names to forward. A pattern gives those of the present environment that it matches.
pub fn needed() -> BTreeSet<String> {
    let present: Vec<_> = env::vars_os().filter_map(|(name, _)| name.into_string().ok()).collect();
    let mut names: BTreeSet<_> = present.into_iter().filter(|name| is_needed(name)).collect();
    names.extend(listed().filter(|entry| !entry.contains('*')).map(String::from));
    names
}

pub fn is_needed(name: &str) -> bool {
    // The name goes into an agent's settings, where other characters could be syntax.
    let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    is_plain
        && listed().any(|entry| match entry.split_once('*') {
            Some((start, end)) => name.starts_with(start) && name.ends_with(end),
            None => name == entry,
        })
}

fn listed() -> impl Iterator<Item = &'static str> {
    SHARED.iter().chain(agents::ALL.into_iter().flat_map(|agent| agent.variables)).copied()
}
