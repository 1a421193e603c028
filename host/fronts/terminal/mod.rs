//! What the fronts in a terminal share: reading a reply, showing text, and the form of a command's answer.

pub mod keyboard;
pub mod messages;
pub mod output;
pub mod progress;
pub mod screen;
mod stage_lines;
pub mod viewer;
