//! Enters a finished task again, for a bug in what it has handed off.

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::lifecycle::session::Session;
use crate::lifecycle::state::Lifecycle;
use crate::model::USER;
use crate::model::lifecycle::{FixStart, LifecycleEvent, Request};

fn is_the_last(state: &Lifecycle, about: Option<&String>) -> bool {
    state.fix_cycles.last().zip(about).is_some_and(|(last, about)| text::same(&last.about, about))
}

/// So the command line that began a fix also resumes it, with or without `--fix-cycle`.
pub fn is_asked_for(state: &Lifecycle, request: &Request) -> bool {
    request.fix_cycle || is_the_last(state, request.about.as_ref())
}

pub fn open(session: &mut Session, request: &Request) -> Result<()> {
    let (state, task) = (&session.state, &session.state.task);
    let is_open = state.fix_cycles.last().is_some_and(|fix| !fix.is_closed);
    if is_the_last(state, request.about.as_ref()) || (is_open && request.about.is_none()) {
        return Ok(());
    }
    let Some(about) = request.about.clone().filter(|_| request.brief.is_none()) else {
        return Err(Error::new("usage", "A fix cycle takes the bug in --about, and no brief.")
            .hint(task.lifecycle_command("run", "--fix-cycle yes --about 'THE BUG'")));
    };
    if is_open || !state.is_finished() {
        let message =
            format!("{} is not handed off yet, and only a finished task has fix cycles.", task.shown());
        return Err(Error::new("not-finished", message)
            .hint(task.lifecycle_command("run", ""))
            .hint(task.lifecycle_command("task resolve", "--choice replan --text 'THE BUG'")));
    }
    session.add(USER, LifecycleEvent::FixOpened(FixStart { about: text::accept("description", about)? }));
    Ok(())
}
