//! The project that every lifecycle here starts from, and the commands that take it to a pull request.

use std::fs;
use std::process::Command;

use super::facts::Facts;
use super::pauses::{self, Director, Session};
use crate::builders::{honest_work_and, part};
use crate::planners::LOG;
use crate::support::{Ran, Shop};

pub const FORGE: &str = "forge.invalid";

/// The set-up and the check each leave a file, which okstra must know for theirs.
const PLAN: &str = "run limits-api --setup 'gate set-up.sh' --check 'gate check.sh'";
pub const BUILD: &str = "run limits-api";
pub const BUILD_SIDE_BY_SIDE: &str = "run limits-api --jobs 2";
pub const HAND_OFF: &str = "task handoff limits-api --action pr";
pub const CLEAN: &str = "task clean limits-api";

/// Unlike a forge, it opens a second pull request for a branch if it is asked to.
const GH: &str = r#"case "$1 $2" in
'pr create') echo "$*" >> "$HOME/forge/pull-requests"; echo https://forge.invalid/acme/shop/pull/1 ;;
'pr list') test -e "$HOME/forge/pull-requests" || { echo '[]'; exit; }
    echo '[{"url": "https://forge.invalid/acme/shop/pull/1", "state": "OPEN", "body": "", "baseRefName": "main",' \
        '"headRefOid": "", "headRepositoryOwner": {"login": "acme"}}]' ;;
*) exit 1 ;;
esac"#;
const SSH: &str = r#"for last; do :; done; cd "$HOME/forge" && exec sh -c "git ${last#git-}""#;
/// It changes stage 2, which is then checked again.
const FORMATTER: &str = "git diff --cached --name-only | grep -q part_2 || exit 0\n\
                         grep -q formatted src/part_2.py || echo '# formatted' >> src/part_2.py; git add src";
/// All that a lifecycle changes, in the user's home folder.
const CHANGED: [&str; 4] = ["shop", "home", "workers", "forge"];

pub struct Project {
    pub shop: Shop,
}

pub struct Lived {
    /// After each command.
    pub facts: Vec<Facts>,
    pub kills: usize,
    /// The processes that ran to their end.
    pub hosts: usize,
}

impl Project {
    /// Two independent stages, of which the first fails its first round. The user has work in their own checkout.
    pub fn new() -> Self {
        let stages = [1, 2].map(|id| {
            let mut stage = part(id, &[]);
            stage["proof"] = format!("gate tests/test_{id}.sh").into();
            stage
        });
        let shop = Shop::ready_to_build(&stages);
        // The log tells the rounds apart, so that an attempt which is made again does the same.
        let log = shop.root.join(LOG);
        let spoil = format!("grep -q gate-failure {} || echo > src/part_1.py", log.display());
        shop.executes(1, &[&honest_work_and(&spoil)]);
        shop.write("set-up.sh", "echo > installed\n");
        shop.write("check.sh", "echo > coverage\nsh run-tests.sh\n");
        shop.commit_the_source();

        shop.git("init -q --bare -b main ../forge/acme/shop.git");
        shop.write_program("../bin/ssh", SSH);
        shop.git(&format!("remote add origin git@{FORGE}:acme/shop.git"));
        shop.git("push -q origin main");
        shop.write_program("../forge/acme/shop.git/hooks/post-receive", "cat >> $HOME/forge/pushes");
        shop.write_program(".git/hooks/pre-commit", FORMATTER);

        shop.write("staged.txt", "The user's");
        shop.git("add staged.txt");
        shop.write("run-tests.sh", "The user's");
        pauses::install(&shop, GH);

        fs::create_dir(shop.outside("at-first")).unwrap();
        copy(&shop, "", "at-first");
        Self { shop }
    }

    /// A whole lifecycle, in the same folders as every other. `build` is the command that builds the stages.
    pub fn live(
        &self,
        build: &str,
        director: &mut dyn FnMut(&str, &pauses::Call, pauses::Pause) -> pauses::Order,
    ) -> Lived {
        CHANGED.iter().for_each(|name| fs::remove_dir_all(self.shop.outside(name)).unwrap());
        copy(&self.shop, "at-first", "");
        let (mut session, mut facts, mut hosts) = (Session::of(&self.shop), Vec::new(), 0);
        for line in [PLAN, "plan approve limits-api", build, HAND_OFF, CLEAN] {
            let director: Director = &mut |call, pause| director(line, call, pause);
            let ended = session.finish(line, director);
            hosts += ended.len();
            let statuses: Vec<_> = ended.into_iter().map(|ran| ran.exits(0).json()).collect();
            facts.push(Facts::of(&self.shop, line, &statuses));
        }
        Lived { facts, kills: session.kills(), hosts }
    }
}

fn copy(shop: &Shop, from: &str, to: &str) {
    let mut cp = Command::new("cp");
    cp.arg("-a").args(CHANGED.map(|name| shop.outside(from).join(name))).arg(shop.outside(to));
    Ran::from(cp.output().unwrap()).exits(0);
}
