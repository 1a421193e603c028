//! The tools of a discussion: how each is described, and which function answers it.

use rmcp::handler::server::tool::ToolRoute;

use super::route::{self, blocking_tool, tool};
use super::{Server, answers, calls, confirmation, draft, inputs, paging, research};

/// In the order in which a lead needs them.
pub fn routes() -> Vec<ToolRoute<Server>> {
    let appends = route::appends();
    let reads = appends.clone().read_only(true);
    vec![
        blocking_tool(
            "status",
            &reads,
            "Call this first. Says where one discussion stands, or each of the project's: its phase, the question \
             that waits for the user, and what is missing before it can be published.",
            inputs::Which::status,
        ),
        blocking_tool(
            "draft",
            &reads,
            "Reads the draft: answers, decisions, requirements, scope, proposals, and the workers' claims with \
             their evidence and classification. Show it to the user after research.",
            inputs::ReadDraft::run,
        ),
        tool::<inputs::Start, answers::Started>(
            "start",
            &appends.clone().idempotent(false),
            "Starts a discussion from a description, a project file or a URL, or adds such an input to one. Runs \
             no worker yet. To resume a discussion, call status instead.",
            |call| Box::pin(inputs::start(call)),
        ),
        blocking_tool(
            "confirm_subject",
            &appends,
            "Records the subject and the question to settle, once the user has agreed to both. Research needs them.",
            inputs::ConfirmSubject::run,
        ),
        tool::<research::Research, answers::Researched>(
            "research",
            &appends.clone().open_world(true),
            "Runs the workers, which read the repository, refute each other and answer direct questions, and \
             returns their findings. It takes minutes and spends model tokens. After a cancellation or a timeout, \
             call it again: finished work is kept.",
            |call| Box::pin(research::research(call)),
        ),
        blocking_tool(
            "ask",
            &appends,
            "Queues your question for the user. With `to`, it puts the user's question to one worker instead; \
             research then fetches the answer, and draft shows it.",
            inputs::Ask::run,
        ),
        blocking_tool(
            "answer",
            &appends,
            "Records the user's answer to one question. Give exactly one of text, option, acceptRecommendation and \
             defer. Never answer for the user.",
            inputs::Answer::run,
        ),
        blocking_tool(
            "settle_claim",
            &appends,
            "Records the user's word on a contested claim: it holds, it does not, or it does not matter. The dissent \
             is kept, and the claim is no longer an open risk. Never settle one for the user.",
            inputs::SettleClaim::run,
        ),
        tool::<research::Propose, draft::Proposed>(
            "propose",
            &appends.clone().open_world(true),
            "After the answers: has the editor write one numbered list of requirements and scope, which spends \
             model tokens. Show the user all of it, with tellTheUser. Call it again after a later answer or a \
             failure.",
            |call| Box::pin(research::propose(call)),
        ),
        blocking_tool(
            "accept",
            &appends,
            "Takes the proposed list into the draft once the user has agreed to it, less the entries that they drop. \
             To reword an entry, accept it and then call correct.",
            inputs::Accept::run,
        ),
        blocking_tool(
            "record",
            &appends,
            "Records one thing that the user said or accepted: a decision, a requirement, a scope entry, or material \
             for the next research. Publishing needs a requirement, an in-scope entry and an excluded one.",
            inputs::Record::run,
        ),
        blocking_tool(
            "correct",
            &appends,
            "At the user's wish, replaces an answer, a decision, a requirement or a scope entry. With nothing but its id \
             and the reason, it withdraws a requirement or a scope entry. The history is kept.",
            inputs::Correct::run,
        ),
        tool::<confirmation::Publish, answers::PublishAnswer>(
            "publish",
            &appends,
            "Asks the user, in a form, to confirm the draft with its direction and risks. Only their yes \
             publishes the immutable revision. Without a form, you get a command that is theirs to run, never \
             yours.",
            |call| Box::pin(confirmation::publish(call)),
        ),
        blocking_tool(
            "write_brief",
            &appends,
            "Writes one follow-up's brief, pinned to the latest revision. It does not start the follow-up. If the user \
             wants it planned, call run with the answer's target as its task.",
            inputs::WriteBrief::run,
        ),
        blocking_tool(
            "reopen",
            &appends,
            "At the user's wish, starts a new draft from the latest revision, which stays as it is.",
            inputs::Reopen::run,
        ),
    ]
}

pub fn more() -> ToolRoute<Server> {
    tool::<paging::More, paging::Page>(
        paging::TOOL,
        &route::appends().read_only(true),
        "Reads what a long answer has left out, a page at a time. Take the arguments from that answer's key more. It \
         repeats no write.",
        |call| Box::pin(async move { call.service.pages.page(calls::read(&call)?).map(calls::answered) }),
    )
}
