//! Answers an agent that asks before it uses a tool. An agent need not ask, so this is no sandbox.

use std::path::Path;

use agent_client_protocol::v1::schema::{
    PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest, RequestPermissionResponse,
    SelectedPermissionOutcome, ToolCallContent, ToolCallUpdateFields, ToolKind,
};

use super::files::Files;
use super::turn::{self, Turn};

pub fn answer(
    request: RequestPermissionRequest,
    turn: &mut Turn,
    files: &Files,
) -> RequestPermissionResponse {
    let call = turn.merged_call(request.tool_call);
    // An answer for this call alone comes first, so that the agent asks again.
    let kinds = if is_allowed(call, files) {
        [PermissionOptionKind::AllowOnce, PermissionOptionKind::AllowAlways]
    } else {
        let (tool, input) = turn::describe(call);
        turn.refuse(format!("{tool} {input}"));
        [PermissionOptionKind::RejectOnce, PermissionOptionKind::RejectAlways]
    };
    let chosen = kinds.iter().find_map(|kind| request.options.iter().find(|option| option.kind == *kind));
    RequestPermissionResponse::new(chosen.map_or(RequestPermissionOutcome::Cancelled, |option| {
        RequestPermissionOutcome::Selected(SelectedPermissionOutcome::new(option.option_id.clone()))
    }))
}

fn is_allowed(call: &ToolCallUpdateFields, files: &Files) -> bool {
    match call.kind.unwrap_or_default() {
        ToolKind::Read | ToolKind::Search | ToolKind::Think => true,
        ToolKind::Edit | ToolKind::Delete | ToolKind::Move => {
            files.is_for_the_executor() && paths(call).all(|path| files.may_write(path))
        }
        _ => files.is_for_the_executor(),
    }
}

fn paths(call: &ToolCallUpdateFields) -> impl Iterator<Item = &Path> {
    let changed = call.content.iter().flatten().filter_map(|content| match content {
        ToolCallContent::Diff(diff) => Some(diff.path.as_path()),
        _ => None,
    });
    call.locations.iter().flatten().map(|location| location.path.as_path()).chain(changed)
}
