//! The commands that read a log, each with arguments that the sound project could take.

use okstra_discussion::base::wit::{Call, UserReply};
use okstra_discussion::discussion::inputs::commands as inputs;
use okstra_discussion::discussion::publication::{drift, memory, publish, replay};
use okstra_discussion::discussion::research::{cycles, invocations, recovery};
use okstra_discussion::discussion::views;
use okstra_discussion::followup::brief::{commands as briefs, intent};
use okstra_discussion::followup::export::commands as exports;
use okstra_discussion::followup::views as links;
use okstra_discussion::project::check;
use okstra_discussion::report;

use crate::disk::Disk;
use crate::project::export;
use crate::verbs::{Answer, confirmation, follow_up, parsed, rewrite};
use crate::world::RECORDS;

type Command = fn(&Disk, &Call) -> Answer;

pub const COMMANDS: &[Command] = &[
    |disk, _| parsed(replay::replay(&disk.text(RECORDS), None)),
    |disk, call| parsed(replay::verify(disk, call)),
    |disk, call| parsed(views::status(disk, call)),
    |disk, call| parsed(views::record(disk, call)),
    |disk, call| parsed(report::overview::overview(disk, call)),
    |disk, call| parsed(links::links(disk, call)),
    |disk, call| parsed(check::task(disk, call, false)),
    |disk, call| parsed(links::impact(disk, call, None, None, Some("api".into()))),
    |disk, call| parsed(report::page::show(disk, call)),
    |disk, call| parsed(report::validation::validate(disk, call)),
    |disk, call| parsed(invocations::owed(disk, call, true)),
    |disk, call| parsed(cycles::open(disk, call)),
    |disk, call| parsed(cycles::advance(disk, call)),
    |disk, call| parsed(inputs::answer(disk, call, "Q-0001".into(), None, UserReply::OwnWords("Yes".into()))),
    |disk, call| parsed(recovery::recover(disk, call, "X-0001".into(), "reduce".into())),
    |disk, call| {
        let status = parsed(views::status(disk, call))?;
        parsed(publish::confirm(
            disk,
            call,
            confirmation(status["draftVersion"].as_str().unwrap(), "Count", "Accepted"),
        ))
    },
    |disk, call| parsed(publish::reopen(disk, call, None, "Too slow".into())),
    |disk, call| parsed(drift::without_history(disk, call)),
    |disk, call| parsed(memory::sync(disk, call, None, None)),
    |disk, call| parsed(briefs::write(disk, call, follow_up("api"), Some("1".into()), rewrite(&[], false))),
    |disk, call| parsed(intent::confirm(disk, call, follow_up("api"), true)),
    |disk, call| parsed(briefs::apply(disk, call, follow_up("api"), "adopt".into(), rewrite(&[], false))),
    |disk, call| parsed(briefs::complete_amendment(disk, call, follow_up("api"), rewrite(&[], false))),
    |disk, call| parsed(exports::render(disk, call, export("openspec"), None, true)),
    |disk, call| parsed(exports::render(disk, call, export("speckit"), None, true)),
    |disk, call| parsed(exports::render(disk, call, export("madr"), None, true)),
];
