//! Finds the project when the client has started the server in the home folder, by asking for the client's roots.

#![expect(deprecated, reason = "the protocol is phasing roots out, and has no other way to name a workspace")]

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rmcp::model::{InputRequest, InputRequiredResult, InputResponses, ListRootsRequest, ListRootsResult};

use super::Request;
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::client::project::Project;

const QUESTION: &str = "roots";
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Workspace {
    started_in: Project,
    from_roots: Mutex<Option<Project>>,
}

impl Workspace {
    pub fn new(started_in: Project) -> Self {
        Self { started_in, from_roots: Mutex::default() }
    }

    fn lock(&self) -> MutexGuard<'_, Option<Project>> {
        self.from_roots.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn project(&self) -> Result<Project> {
        if !self.started_in.is_by_accident {
            return Ok(self.started_in.clone());
        }
        self.lock().clone().ok_or_else(|| self.refusal("The client names no project folder."))
    }

    pub fn forget_roots(&self) {
        *self.lock() = None;
    }

    fn refusal(&self, cause: &str) -> Error {
        let message = format!("{} {cause}", self.started_in.not_chosen().message);
        Error::new("no-project", message)
            .hint("Open one project in the client, or register the server as: okstra mcp --project-root DIR")
    }

    /// Asks for the roots where they are needed. In the protocol without a handshake a server cannot ask during a
    /// call, so this returns the question to end the call with, and `replies` has the answer when the call comes again.
    pub async fn ask_for_roots(
        &self,
        request: &Request,
        replies: Option<&InputResponses>,
    ) -> Result<Option<InputRequiredResult>> {
        let has_roots = request.client_capabilities().is_some_and(|client| client.roots.is_some());
        if self.project().is_ok() || !has_roots {
            return Ok(None);
        }
        let roots = if request.protocol_version().is_none_or(|version| version.has_initialize()) {
            tokio::time::timeout(PATIENCE, request.peer.list_roots()).await.ok().and_then(Result::ok)
        } else if let Some(replies) = replies {
            replies.get(QUESTION).and_then(|reply| serde_json::from_value(reply.clone()).ok())
        } else {
            let questions = [(QUESTION.into(), InputRequest::ListRoots(ListRootsRequest::default()))];
            return Ok(Some(InputRequiredResult::new(Some(questions.into()), None)));
        };
        *self.lock() = self.choose(&roots.unwrap_or_default())?;
        Ok(None)
    }

    /// Among several projects, only a store shows which one is meant.
    fn choose(&self, listed: &ListRootsResult) -> Result<Option<Project>> {
        let folders = listed.roots.iter().filter_map(|root| folder_of(&root.uri));
        let projects =
            folders.filter(|folder| folder.is_dir()).filter_map(|folder| Project::around(&folder).ok());
        let mut projects: Vec<_> = projects.filter(|project| !project.is_by_accident).collect();
        projects.sort_by(|one, other| one.root.cmp(&other.root));
        projects.dedup_by(|one, other| one.root == other.root);
        if projects.iter().any(Project::has_store) {
            projects.retain(Project::has_store);
        }
        if projects.len() > 1 {
            let folders = text::join(projects.iter().map(|project| project.root.display()), ", ");
            return Err(self.refusal(&format!("The client names several project folders: {folders}.")));
        }
        Ok(projects.pop())
    }
}

/// None for a root that is not on this machine.
fn folder_of(uri: &str) -> Option<PathBuf> {
    let path = uri.strip_prefix("file://")?.trim_start_matches("localhost");
    let path = percent_encoding::percent_decode_str(path).decode_utf8().ok()?;
    path.starts_with('/').then(|| PathBuf::from(&*path))
}
