//! The phases before planning. Each ends with one reply of the editor, and asks the user where that leaves no way on.

use super::{Batch, Consultation, Step, Subject};
use crate::base::text;
use crate::lifecycle::requirements;
use crate::lifecycle::session::OKSTRA;
use crate::model::lifecycle::{Direction, LifecycleEvent, Options, Question, Reply, Selection};

const MOST_QUESTIONS: usize = 5;

const NO_PHASE: &str = "The editor could not tell whether this is an error to explain or a change to design. \
    What should be true when the work is done, and what happens today?";
const NO_CAUSE: &str = "No hypothesis about the cause rests on a line of the source. How do you reproduce the \
    error, and what exactly do you see?";
const NO_OPTION: &str = "The editor found no way to meet the requirements. Which approach do you have in mind, or \
    which constraint may give way?";

impl Consultation<'_> {
    fn ask_the_editor(&self, subject: &Subject) -> Step<Reply> {
        self.ask(&self.run.stem, subject, &self.settings.roster.editor)
    }

    /// The result, and the editor's questions. `dead_end` is asked where the result has no way on and nothing else is.
    fn with_questions(
        &self,
        result: LifecycleEvent,
        mut questions: Vec<Question>,
        dead_end: Option<&str>,
    ) -> Batch {
        let editor = &self.settings.roster.editor.id;
        let mut asked: Vec<_> = self.state.exchanges.iter().map(|it| text::gist(&it.question.text)).collect();
        questions.retain(|question| {
            let gist = text::gist(&question.text);
            let is_new = !asked.contains(&gist);
            asked.push(gist);
            is_new
        });
        questions.truncate(MOST_QUESTIONS);
        let own = dead_end.filter(|_| questions.is_empty()).map(|text| {
            let question = Question { text: text.into(), options: Vec::new(), recommended: None };
            (OKSTRA.to_string(), LifecycleEvent::Asked(question))
        });
        let of_editor = [result].into_iter().chain(questions.into_iter().map(LifecycleEvent::Asked));
        of_editor.map(|event| (editor.clone(), event)).chain(own).collect()
    }

    pub(super) fn discovery(&self) -> Step<Batch> {
        let Reply::Discovery { mut discovery, questions } = self.ask_the_editor(&Subject::Discover)? else {
            return Err(self.misfit());
        };
        discovery.requirements.retain(|_| self.state.takes_discovered_requirements());
        for (number, requirement) in (self.state.reserved_ids() + 1..).zip(&mut discovery.requirements) {
            requirement.id = requirements::numbered_id(number);
        }
        let dead_end = discovery.next.is_none().then_some(NO_PHASE);
        Ok(self.with_questions(LifecycleEvent::Discovered(discovery), questions, dead_end))
    }

    pub(super) fn diagnosis(&self) -> Step<Batch> {
        let Reply::Diagnosis { diagnosis, questions } = self.ask_the_editor(&Subject::Diagnose)? else {
            return Err(self.misfit());
        };
        let dead_end = (!diagnosis.is_grounded()).then_some(NO_CAUSE);
        Ok(self.with_questions(LifecycleEvent::Diagnosed(diagnosis), questions, dead_end))
    }

    pub(super) fn options(&self) -> Step<Batch> {
        let Reply::Options { mut options, rejected } = self.ask_the_editor(&Subject::Options)? else {
            return Err(self.misfit());
        };
        let known = self.state.requirements_to_plan();
        options.iter_mut().for_each(|option| option.covers = requirements::named_in(&option.covers, &known));
        // The user chose the direction in the discussion. Once that has failed, they choose again.
        let covers_all = |only: &Direction| only.covers.len() == known.len();
        let is_settled = self.state.pin().is_some()
            && self.state.dead_ends.is_empty()
            && matches!(&options[..], [only] if covers_all(only));
        let dead_end = options.is_empty().then_some(NO_OPTION);
        let offer = LifecycleEvent::Offered(Options { options, rejected, requirement_count: known.len() });
        let mut batch = self.with_questions(offer, Vec::new(), dead_end);
        let selection = Selection { options: self.state.offers.next_id(), number: 1 };
        batch.extend(is_settled.then(|| (OKSTRA.into(), LifecycleEvent::Selected(selection))));
        Ok(batch)
    }
}
