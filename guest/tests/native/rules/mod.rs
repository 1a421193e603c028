//! What each command accepts, resends and refuses.

mod citations;
mod completion;
mod cycles;
mod drafting;
mod drift;
mod follow_ups;
mod hosts;
mod impact;
mod inputs;
mod items;
mod log;
mod merging;
mod revisions;
mod settling;
mod sizes;
