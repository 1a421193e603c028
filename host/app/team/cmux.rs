//! Panes of cmux, which calls a terminal a surface. The commands are those of its `docs/cli-contract.md`.

use std::process::Command;

use serde::Deserialize;

use super::multiplexer::{Window, ask, trouble, variable};
use crate::base::error::Result;
use crate::base::text::{join, shell_word};
use crate::home::panes::Address;

/// cmux is not asked for sizes, so a number stands in for the room that there is.
const MOST_PANES: usize = 6;

pub struct Cmux {
    socket: Option<String>,
    workspace: String,
    users_surface: Option<String>,
}

#[derive(Deserialize)]
struct NewSplit {
    surface_id: String,
}

fn client(socket: Option<&str>) -> Command {
    let mut command = Command::new("cmux");
    command.args(socket.iter().flat_map(|socket| ["--socket", socket]));
    command
}

pub fn close(socket: Option<&str>, workspace: &str, id: &str) {
    let _ = ask(client(socket).args(["close-surface", "--workspace", workspace, "--surface", id]));
}

impl Cmux {
    /// None outside cmux.
    pub fn here() -> Option<Self> {
        Some(Self {
            socket: variable("CMUX_SOCKET_PATH"),
            workspace: variable("CMUX_WORKSPACE_ID")?,
            users_surface: variable("CMUX_SURFACE_ID"),
        })
    }
}

/// cmux types this into the user's interactive shell, which would take a control character for a key. The space keeps
/// the line out of most histories, and `exec` makes the pane end with the command.
fn typed(command: &[String]) -> Result<String> {
    if let Some(word) = command.iter().find(|word| word.contains(char::is_control)) {
        return Err(trouble(format!("cmux cannot be given the path {word:?}.")));
    }
    Ok(format!(" exec {}", join(command.iter().map(|word| shell_word(word)), " ")))
}

impl Window for Cmux {
    fn has(&self, pane: &Address) -> bool {
        matches!(pane, Address::Cmux { socket, workspace, .. } if *socket == self.socket && *workspace == self.workspace)
    }

    fn open(&self, ours: &[&Address], command: &[String]) -> Result<Option<Address>> {
        if ours.len() >= MOST_PANES {
            return Ok(None);
        }
        // Each split halves a pane. Taken in this order, every pane is halved once before any is halved again.
        let largest = ours.len().checked_ilog2().map(|halvings| ours[ours.len() - (1 << halvings)]);
        let (direction, divided) = match largest {
            Some(Address::Cmux { id, .. }) => ("down", Some(id)),
            _ => ("right", self.users_surface.as_ref()),
        };
        // A short id such as `surface:3` may later name another surface.
        let printed = ask(client(self.socket.as_deref())
            .args(["--json", "--id-format", "uuids", "new-split", direction, "--workspace", &self.workspace])
            .args(divided.iter().flat_map(|id| ["--surface", id.as_str()]))
            .args(["--focus", "false", "--command", &typed(command)?]))?;
        let split: NewSplit =
            serde_json::from_str(&printed).map_err(|_| trouble("cmux named no new pane."))?;
        Ok(Some(Address::Cmux {
            socket: self.socket.clone(),
            workspace: self.workspace.clone(),
            id: split.surface_id,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_typed_as_one_word_or_not_at_all() {
        let command = ["/my apps/okstra", "/it's #1; $(x) `y` !z"].map(String::from);
        assert_eq!(shlex::split(&typed(&command).unwrap()).unwrap()[1..], command);
        assert!(typed(&["/a\nb".into()]).is_err());
    }
}
