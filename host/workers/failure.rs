//! Why an attempt gave no reply, and what the user can do about it.

#[derive(Debug, Clone, PartialEq)]
pub struct Failure {
    pub cause: Cause,
    pub reason: String,
    pub remedy: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    NotInstalled,
    Misconfigured,
    CannotStart,
    /// The agent speaks another version of the Agent Client Protocol, or none.
    Incompatible,
    NotLoggedIn,
    RateLimit,
    ServerError,
    Unreachable,
    /// The provider refused the request itself, as for an unknown model.
    Rejected,
    EmptyReply,
    Timeout,
    Exit,
    TooLarge,
    DiskFull,
    ChangedFiles,
    Cancelled,
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Self::NotInstalled => "not-installed",
            Self::Misconfigured => "misconfigured",
            Self::CannotStart => "cannot-start",
            Self::Incompatible => "incompatible",
            Self::NotLoggedIn => "not-logged-in",
            Self::RateLimit => "rate-limit",
            Self::ServerError => "server-error",
            Self::Unreachable => "unreachable",
            Self::Rejected => "rejected",
            Self::EmptyReply => "empty-reply",
            Self::Timeout => "timeout",
            Self::Exit => "exit",
            Self::TooLarge => "too-large",
            Self::DiskFull => "disk-full",
            Self::ChangedFiles => "changed-files",
            Self::Cancelled => "cancelled",
        }
    }

    /// Whether an immediate retry may go better. `ChangedFiles` is never retried, because the retry would take the
    /// changed source as its baseline and hide the change.
    pub fn retryable(self) -> bool {
        matches!(self, Self::ServerError | Self::EmptyReply | Self::Timeout | Self::Exit)
    }

    /// Whether the worker never began its work.
    pub fn at_start(self) -> bool {
        matches!(self, Self::NotInstalled | Self::Misconfigured | Self::CannotStart | Self::Incompatible)
    }
}

impl Failure {
    pub(super) fn new(cause: Cause, reason: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause, reason: reason.into(), remedy: remedy.into() }
    }

    pub(super) fn cannot_start(cause: impl std::fmt::Display) -> Self {
        let reason = format!("The worker could not be started: {}.", cause.to_string().trim_end_matches('.'));
        Self::new(Cause::CannotStart, reason, "Run `okstra doctor`, mend what it names, then retry.")
    }

    pub(super) fn too_large() -> Self {
        let remedy = "Make the worker print only its reply on stdout, and its progress on stderr.";
        Self::new(Cause::TooLarge, "The reply is over the limit of 16 MiB.", remedy)
    }

    pub(super) fn disk_full(disk: &str) -> Self {
        let remedy = "Look in the stage's worktree for what has grown, make room, then retry.";
        Self::new(
            Cause::DiskFull,
            format!("The executor was stopped, because {disk} was nearly full."),
            remedy,
        )
    }

    pub(super) fn empty_reply() -> Self {
        let remedy = "Retry, or replace the worker. The attempt's log shows what it did.";
        Self::new(Cause::EmptyReply, "The worker ended with an empty reply.", remedy)
    }

    /// This is public because the caller audits a native session itself, with a `Snapshot`.
    pub fn changed_files(paths: &[String]) -> Self {
        const NAMED: usize = 20;
        let mut list = paths[..paths.len().min(NAMED)].join(", ");
        if paths.len() > NAMED {
            list += &format!(" and {} more", paths.len() - NAMED);
        }
        Self::new(
            Cause::ChangedFiles,
            format!("Files changed during the attempt: {list}."),
            "Nothing was reverted. Review the changes, then retry, and edit nothing while workers run.",
        )
    }
}
