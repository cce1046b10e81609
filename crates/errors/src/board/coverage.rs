//! Decides whether a later trial would have shown a fault again, had it still been there.

use super::Board;
use crate::card::{Card, Language};
use crate::check::{Check, Purpose, TestId, contains};
use crate::command::{WITH_TESTS, tool_named};
use crate::files::{file_name, has_suffix, parent};
use crate::report::{Trial, Verdict};
use crate::tracking::{Detail, Round, Stage, Witness};

/// Why a witness no longer holds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Ground {
    Covered,
    /// It was an experiment or a slip, and a real check has passed.
    OneOff,
}

pub(super) fn ground(
    board: &Board,
    card: &Card,
    witness: &Witness,
    trial: &Trial,
    round: Round,
) -> Option<Ground> {
    let case = Case { board, card, witness, trial, round };
    if case.is_covered() || case.was_deleted() {
        return Some(Ground::Covered);
    }
    case.has_expired().then_some(Ground::OneOff)
}

/// Whether the trial says by name that the witness's test passed.
pub(super) fn has_passed(witness: &Witness, trial: &Trial) -> bool {
    let Some(test) = &witness.test else { return false };
    let is_it = |other: &TestId| other.path.last() == test.path.last() && is_named(test, other);
    trial.mentions.passed_tests.iter().any(is_it) && !trial.failed_tests.iter().any(is_it)
}

/// `printed` has its file as the runner printed it.
fn is_named(test: &TestId, printed: &TestId) -> bool {
    let same_file = match (&test.file, &printed.file) {
        (Some(file), Some(printed)) => has_suffix(file, printed),
        _ => true,
    };
    same_file && (test.path.ends_with(&printed.path) || printed.path.ends_with(&test.path))
}

/// Whether `check` finds all that `earlier` does.
pub(super) fn stands_in_for(check: &Check, earlier: &Check) -> bool {
    let runs_the_same =
        check.tool == earlier.tool || check.tool == "pytest" && earlier.tool == "unittest";
    runs_the_same && check.purpose == earlier.purpose && check.includes(earlier)
}

struct Case<'a> {
    board: &'a Board,
    card: &'a Card,
    witness: &'a Witness,
    trial: &'a Trial,
    round: Round,
}

impl Case<'_> {
    fn stage(&self) -> Stage {
        self.card.tracking.traits.stage
    }

    fn file(&self) -> Option<&str> {
        self.card.tracking.traits.file.as_deref()
    }

    fn is_same_tool(&self) -> bool {
        self.trial.check.tool == self.witness.check.tool
    }

    fn is_covered(&self) -> bool {
        if let Verdict::Lasted(millis) = self.trial.verdict {
            let would_have_crashed = self.witness.crashed_after.is_some_and(|after| after < millis);
            return would_have_crashed && self.runs_the_same_code();
        }
        if self.stage() == Stage::Start {
            let has_started =
                self.trial.faults.iter().all(|it| it.tracking.traits.stage > Stage::Start);
            return self.is_same_tool() && has_started;
        }
        match &self.witness.test {
            Some(test) => self.covers_test(test),
            None => (self.runs_the_same_code() || self.compiles_the_file()) && self.got_that_far(),
        }
    }

    fn has_expired(&self) -> bool {
        let earlier = &self.witness.check;
        let check = &self.trial.check;
        if self.trial.verdict != Verdict::Passed || !self.trial.is_real_check {
            return false;
        }
        if !self.card.tracking.is_one_off() {
            return false;
        }
        // A checker that is missing is made up for by one of its kind, or by its ecosystem's.
        let is_checker = earlier.purpose.is_check() && tool_named(&earlier.tool).is_some();
        !is_checker || check.purpose == earlier.purpose || check.ecosystem == earlier.ecosystem
    }

    /// Whether `rm` has removed the script that failed.
    fn was_deleted(&self) -> bool {
        let check = &self.trial.check;
        let is_removed =
            |path: &str| check.targets.iter().any(|it| !it.is_empty() && contains(it, path));
        check.tool == "rm"
            && self.trial.verdict == Verdict::Passed
            && is_removed(&self.witness.check.tool)
            && self.file().is_none_or(is_removed)
            && self.card.language != Language::C
            && self.card.language != Language::Unknown
    }

    /// Whether the same tool ran over the same ground, or at least over the fault's file.
    fn runs_the_same_code(&self) -> bool {
        let earlier = &self.witness.check;
        let check = &self.trial.check;
        if !earlier.is_guessed && stands_in_for(check, earlier) {
            return self.has_as_many_tests();
        }
        if !self.is_same_tool() || check.purpose == Purpose::Chore {
            return false;
        }
        if tool_named(&check.tool).is_none() {
            // A program loads its code before it looks at its arguments.
            return self.stage() <= Stage::Load
                && check.home == earlier.home
                && !check.purpose.is_one_off();
        }
        if earlier.is_guessed && self.file().is_none() {
            return check.includes(earlier) && self.has_as_many_tests();
        }
        let checks_files = matches!(check.purpose, Purpose::Analysis | Purpose::Build);
        let reaches = |file| check.reaches_file(file, &self.witness.home);
        checks_files
            && self.stage() < Stage::Link
            && check.includes_options_of(earlier)
            && self.file().is_some_and(reaches)
    }

    /// Whether another command of the same compiler went over the fault's file.
    fn compiles_the_file(&self) -> bool {
        let earlier = &self.witness.check;
        let check = &self.trial.check;
        let traits = &self.card.tracking.traits;
        if self.stage() == Stage::Run || traits.is_lint || check.purpose == Purpose::Chore {
            return false;
        }
        if self.card.language == Language::C && self.stage() < Stage::Link {
            return self.was_compiled() && check.purpose != Purpose::Analysis;
        }
        let compiler = |check: &Check| tool_named(&check.tool).map_or("", |tool| tool.compiler);
        if compiler(check).is_empty() || compiler(check) != compiler(earlier) {
            return false;
        }
        let has_option = |option: &String| option == WITH_TESTS || check.widening.contains(option);
        let builds_tests = check.widening.iter().any(|option| option == WITH_TESTS);
        let is_reached = match self.file() {
            Some(file) => check.reaches_file(file, &self.witness.home),
            None => check.home == earlier.home,
        };
        let may_leave_it_out =
            |option: &String| !earlier.narrowing.contains(option) && !self.is_built_with(option);
        is_reached
            && earlier.widening.iter().all(has_option)
            && !check.narrowing.iter().any(may_leave_it_out)
            && (builds_tests || !traits.is_in_test_code)
            && (self.stage() < Stage::Link || check.purpose != Purpose::Analysis)
    }

    /// Whether cargo builds the fault's file though it is given this option.
    fn is_built_with(&self, option: &str) -> bool {
        let Some(file) = self.file() else { return false };
        let is_library =
            file.contains("src/") && !file.ends_with("main.rs") && !file.contains("/bin/");
        let is_test = self.card.tracking.traits.is_in_test_code;
        match option.split_once('=') {
            Some(("--test", name)) if file_name(file) == format!("{name}.rs") => true,
            Some(("--test" | "--bin" | "--example", _)) => is_library && !is_test,
            _ => option == "--lib" && is_library,
        }
    }

    /// Whether the output names the fault's file, or its package, as being compiled.
    fn was_compiled(&self) -> bool {
        let Some(file) = self.file() else { return false };
        let names_it = |path: &String| {
            has_suffix(file, path) || has_suffix(path, file) || *path == self.witness.home
        };
        self.trial.mentions.compiled.iter().any(names_it)
    }

    /// A run that should be as wide and has fewer tests has missed some.
    fn has_as_many_tests(&self) -> bool {
        let Some((now, then)) = self.trial.totals.zip(self.witness.totals) else { return true };
        if now.ran() == 0 && self.stage() == Stage::Run {
            return false;
        }
        let is_repeat =
            self.is_same_tool() && !self.trial.check.is_guessed && self.has_same_scope();
        if is_repeat {
            // Mocha does not count the tests that `.only` leaves out.
            let counts_all = self.trial.check.tool != "mocha";
            return counts_all && now.skipped <= then.skipped || now.ran() >= then.ran();
        }
        let is_wider =
            self.trial.check.is_guessed || self.trial.check.includes(&self.witness.check);
        !is_wider || self.stops_early() || self.stage() < Stage::Run || now.ran() >= then.ran()
    }

    fn has_same_scope(&self) -> bool {
        let earlier = &self.witness.check;
        self.trial.check.includes(earlier) && earlier.includes(&self.trial.check)
    }

    fn stops_early(&self) -> bool {
        self.trial.check.stops_early && self.trial.verdict == Verdict::Failed
    }

    /// Whether the trial got as far as the fault, and everything that it found was seen.
    fn got_that_far(&self) -> bool {
        let trial = self.trial;
        if trial.verdict != Verdict::Failed {
            return true;
        }
        let stages = || trial.faults.iter().map(|fault| fault.tracking.traits.stage);
        let ran_tests = trial.totals.is_some_and(|totals| totals.ran() > 0)
            && stages().all(|it| it == Stage::Run);
        let is_built = ran_tests && (Stage::Setup..Stage::Run).contains(&self.stage());
        if is_built && tool_named(&trial.check.tool).is_some_and(|tool| tool.compiler != "go") {
            return self.card.tracking.traits.detail != Detail::Placeholder
                && !self.stops_early_in_python();
        }
        let is_in_file = |fault: &Card| {
            self.file().is_some() && fault.tracking.traits.file.as_deref() == self.file()
        };
        let went_past = !self.stops_early()
            || trial.check.tool.starts_with("cargo")
            || self.was_compiled()
            || trial.faults.iter().any(|fault| is_in_file(fault))
            || stages().all(|stage| stage >= Stage::Link && stage > self.stage())
            || self.stage() <= Stage::Setup;
        trial.is_complete && went_past && !self.is_hidden()
    }

    /// `unittest -f` imports each module only to fail in its turn.
    fn stops_early_in_python(&self) -> bool {
        self.stops_early() && self.trial.check.tool == "unittest"
    }

    /// Whether another fault of the trial may have kept it from finding this one.
    fn is_hidden(&self) -> bool {
        self.trial.faults.iter().any(|other| self.is_hidden_by(other))
    }

    fn is_hidden_by(&self, other: &Card) -> bool {
        let traits = &other.tracking.traits;
        let is_same_file = self.file().is_some() && traits.file.as_deref() == self.file();
        let is_unread = other.tool == crate::plain::TOOL.name && other.tool != self.card.tool;
        if traits.detail == Detail::Placeholder || is_unread && self.trial.check.purpose.is_check()
        {
            return true;
        }
        if traits.stage < self.stage() {
            let checks_each_file =
                ["ruff check", "flake8", "eslint"].contains(&&*self.trial.check.tool);
            let is_elsewhere = checks_each_file && traits.file.is_some();
            return is_same_file || !is_elsewhere && !self.was_shown_beside(other);
        }
        if traits.stage == self.stage() && self.is_first_fault_only() {
            // A program stops at its first fault, so one further up in a function hides the rest.
            let line = |card: &Card| card.location.as_ref().and_then(|location| location.line);
            let is_same_function = traits.function == self.card.tracking.traits.function;
            return is_same_file && is_same_function && line(other) < line(self.card);
        }
        // Cargo builds no package whose dependencies have failed.
        let is_other_package = traits.file.as_deref().is_some_and(|file| {
            !contains(&self.witness.home, file) && self.trial.check.tool.starts_with("cargo")
        });
        is_other_package
            && traits.stage < Stage::Run
            && !self.was_compiled()
            && !self.was_shown_beside(other)
    }

    fn is_first_fault_only(&self) -> bool {
        self.witness.test.is_none()
            && self.stage() == Stage::Run
            && !self.trial.check.purpose.is_check()
    }

    /// Whether this fault was shown while `other` already stood.
    fn was_shown_beside(&self, other: &Card) -> bool {
        let key = other.tracking.traits.key;
        let Some(known) = self.board.cards.iter().find(|card| card.tracking.traits.key == key)
        else {
            return false;
        };
        let raised = known.tracking.raised;
        (raised.run != self.round.run || raised.number != self.round.number)
            && raised.started <= self.card.tracking.shown.started
            && self.witness.earliest_stage <= other.tracking.traits.stage
    }

    fn covers_test(&self, test: &TestId) -> bool {
        let trial = self.trial;
        let earlier = &self.witness.check;
        if !self.is_same_runner(test) || trial.check.purpose == Purpose::Chore {
            return false;
        }
        if has_passed(self.witness, trial) {
            let any_test =
                Check { filters: Vec::new(), narrowing: Vec::new(), ..trial.check.clone() };
            let is_there =
                |file: &String| trial.check.targets.iter().any(|it| it.starts_with(file));
            return any_test.runs_test(test, &self.witness.home, earlier)
                || test.file.as_ref().is_none_or(is_there)
                    && any_test.includes_options_of(earlier);
        }
        if self.has_passed_its_last_failures() || self.names_the_file_as_loaded(test) {
            return true;
        }
        let is_run =
            !earlier.is_guessed && trial.check.includes(earlier) && self.finds_the_same_tests()
                || !test.is_unnamed() && trial.check.runs_test(test, &self.witness.home, earlier);
        if !is_run || trial.mentions.skipped_tests.iter().any(|it| is_named(test, it)) {
            return false;
        }
        if trial.failed_tests.iter().any(|failed| failed.is_same(test)) {
            // It ran, and failed in another way.
            return self.stage() < Stage::Run || !test.path.is_empty();
        }
        if self.has_group_passed(test) {
            return self.has_as_many_tests();
        }
        if test.path.is_empty() && !test.is_unnamed() {
            return self.loads_the_file(test);
        }
        self.has_as_many_tests()
            && (trial.verdict != Verdict::Failed
                || trial.is_complete
                    && !self.is_hidden()
                    && !self.is_file_broken(test)
                    && self.went_past_test())
    }

    /// A runner may reach into other packages, which only its output shows.
    fn names_the_file_as_loaded(&self, test: &TestId) -> bool {
        let is_its =
            |group: &String| self.trial.check.home.is_empty() && test.file.as_ref() == Some(group);
        test.path.is_empty() && self.trial.mentions.passed_groups.iter().any(is_its)
    }

    /// `pytest --lf` runs just the tests that failed last time.
    fn has_passed_its_last_failures(&self) -> bool {
        let check = &self.trial.check;
        let is_rerun =
            matches!(&check.narrowing[..], [only] if only == "--lf" || only == "--last-failed");
        let totals = self.trial.totals.zip(self.witness.totals);
        is_rerun
            && self.trial.verdict == Verdict::Passed
            && totals.is_some_and(|(now, then)| now.passed >= then.failed)
            && Check { narrowing: Vec::new(), ..check.clone() }.includes(&self.witness.check)
    }

    /// pytest also runs unittest's tests, and unittest those that are classes of its own.
    fn is_same_runner(&self, test: &TestId) -> bool {
        let name = test.file.as_deref().map_or("test_", file_name);
        match (&*self.trial.check.tool, &*self.witness.check.tool) {
            ("pytest", "unittest") => name.starts_with("test_") || name.ends_with("_test.py"),
            ("unittest", "pytest") => self.witness.is_test_case && self.has_run_as_many(),
            _ => self.is_same_tool(),
        }
    }

    fn has_run_as_many(&self) -> bool {
        has_passed(self.witness, self.trial) || self.trial.totals.is_some_and(|it| it.ran() > 0)
    }

    /// A runner that is given a folder finds its tests by their names, and may miss one that was
    /// named outright.
    fn finds_the_same_tests(&self) -> bool {
        self.is_same_tool() || self.witness.check.tool == "unittest"
    }

    fn has_group_passed(&self, test: &TestId) -> bool {
        let Some(file) = &test.file else { return false };
        let package = parent(file).strip_prefix(&self.witness.home).unwrap_or_default();
        let package = package.trim_start_matches('/');
        let is_its = |group: &String| {
            has_suffix(file, group)
                || file.ends_with(".go") && !package.is_empty() && has_suffix(group, package)
        };
        self.trial.mentions.passed_groups.iter().any(is_its)
    }

    /// For a file of tests that could not be loaded.
    fn loads_the_file(&self, test: &TestId) -> bool {
        let trial = self.trial;
        let is_in_file = |failed: &TestId| failed.file == test.file;
        trial.verdict != Verdict::Failed
            || trial.failed_tests.iter().any(is_in_file)
            || trial.check.tool == "pytest"
                && trial.faults.iter().all(|it| it.tracking.traits.stage == Stage::Run)
            || trial.is_complete && !self.stops_early() && !self.is_hidden()
    }

    fn is_file_broken(&self, test: &TestId) -> bool {
        self.trial
            .failed_tests
            .iter()
            .any(|failed| failed.path.is_empty() && failed.file == test.file)
    }

    /// Whether a run that stopped at a failure had passed the witness's test by then.
    fn went_past_test(&self) -> bool {
        if !self.stops_early() {
            return true;
        }
        let totals = self.trial.totals.zip(self.witness.totals);
        if self.has_same_scope() && totals.is_some_and(|(now, then)| now.ran() >= then.ran()) {
            return true;
        }
        if self.trial.check.is_shuffled {
            return false;
        }
        let orders_of = |test: &TestId| {
            let witnesses = self.board.cards.iter().flat_map(|card| &card.tracking.witnesses);
            witnesses.filter(|it| it.has_test(test)).filter_map(|it| it.order).collect::<Vec<_>>()
        };
        let own = self.witness.test.iter().flat_map(orders_of).collect::<Vec<_>>();
        let reorders_files = tool_named(&self.trial.check.tool).is_some_and(|it| it.reorders_files);
        let is_ordered = |failed: &&TestId| {
            !reorders_files || self.witness.test.iter().any(|own| own.file == failed.file)
        };
        let mut failed = self.trial.failed_tests.iter().filter(is_ordered).flat_map(orders_of);
        failed.any(|later| own.iter().any(|it| it.run == later.run && it.position < later.position))
    }
}
