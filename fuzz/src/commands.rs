//! The commands that read a log, each with arguments that the sound project could take.

use okstra_discussion::bindings::exports::okstra::discussion::inputs::Reply;
use okstra_discussion::commands::*;
use okstra_discussion::error::Result;
use okstra_discussion::report;
use okstra_discussion::session::Call;

use crate::disk::Disk;
use crate::project::export;
use crate::verbs::{confirmation, follow_up, parsed, rewrite};
use crate::world::RECORDS;

type Command = fn(&Disk, &Call) -> Result<String>;

pub const COMMANDS: &[Command] = &[
    |disk, _| replay::replay(&disk.text(RECORDS), None),
    |disk, call| replay::verify(disk, call),
    |disk, call| views::status(disk, call),
    |disk, call| views::record(disk, call),
    |disk, call| views::overview(disk, call),
    |disk, call| links::links(disk, call),
    |disk, call| links::check(disk, call, false),
    |disk, call| links::impact(disk, call, None, None, Some("api".into())),
    |disk, call| report::page::show(disk, call),
    |disk, call| report::validation::validate(disk, call),
    |disk, call| attempts::owed(disk, call, true),
    |disk, call| cycles::open(disk, call),
    |disk, call| cycles::advance(disk, call),
    |disk, call| inputs::answer(disk, call, "Q-0001".into(), None, Reply::OwnWords("Yes".into())),
    |disk, call| inputs::recover(disk, call, "X-0001".into(), "reduce".into()),
    |disk, call| {
        let status = parsed(views::status(disk, call))?;
        publish::confirm(
            disk,
            call,
            confirmation(status["draftVersion"].as_str().unwrap(), "Count", "Accepted"),
        )
    },
    |disk, call| publish::reopen(disk, call, None, "Too slow".into()),
    |disk, call| publish::drift(disk, call),
    |disk, call| memory::sync(disk, call, None, None),
    |disk, call| briefs::write(disk, call, follow_up("api"), Some("1".into()), rewrite(&[], false)),
    |disk, call| briefs::confirm(disk, call, follow_up("api"), true),
    |disk, call| briefs::apply(disk, call, follow_up("api"), "adopt".into(), rewrite(&[], false)),
    |disk, call| briefs::complete_amendment(disk, call, follow_up("api"), rewrite(&[], false)),
    |disk, call| exports::render(disk, call, export("openspec"), None, true),
    |disk, call| exports::render(disk, call, export("speckit"), None, true),
    |disk, call| exports::render(disk, call, export("madr"), None, true),
];
