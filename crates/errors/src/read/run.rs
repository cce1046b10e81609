//! Decides which findings of a run are faults to report, and which its own later output answers.

use foldhash::HashMap;
use std::sync::Arc;

use super::held::{Held, Holding};
use super::origin::{MAX_NAME_BYTES, Origin};
use super::progress::Progress;
use super::sightings::{Shown, Sightings};
use super::tests_seen::TestsSeen;
use super::{proof, tally};
use crate::card::Category;
use crate::card_id::CardId;
use crate::command::{Step, tool_named};
use crate::context::Transcript;
use crate::dropped::Dropped;
use crate::finding::{Finding, Weight};
use crate::matchers::signs::{Scope, Sign, Speaker};
use crate::report::{Event, Report};
use crate::text::{contains, find_all, same};
use crate::time::UnixMillis;
use crate::tracking::Detail;

/// How many faults and failed tests a run remembers.
pub(super) const MAX_REMEMBERED: usize = 4096;

/// A logged error this soon after a trace is about the same fault.
const ECHO_LINES: u64 = 1;
/// How soon after its last failed test a runner gives its totals.
const LINES_TO_TOTALS: u64 = 20;
const MAX_BUILD_STEPS: usize = 256;

pub(super) struct RunState {
    pub(super) origin: Origin,
    pub(super) progress: Progress,
    pub(super) sightings: Sightings,
    pub(super) held: Holding,
    pub(super) dropped: Dropped,
    pub(super) now: UnixMillis,
    tests_seen: TestsSeen,
    /// Whether a runner has said that tests passed.
    pub(super) tests_passed: bool,
    /// Whether a parser has explained a failure that still stands.
    pub(super) explained: bool,
    /// If only a program's own errors have, which it may have handled: the line where the last ended.
    pub(super) last_runtime_error: Option<u64>,
    /// How many lines precede the one that is being read.
    pub(super) lines_before: u64,
    awaits_totals_until: u64,
    /// The number of the last line that said that something succeeded.
    pub(super) success_line: Option<u64>,
    /// The commands of BuildKit's steps, by their `#8`.
    pub(super) build_steps: HashMap<String, String>,
    /// Whether output was lost, or has a mark where something cut lines out.
    pub(super) is_cut: bool,
    pub(super) answered: Option<Answered>,
}

/// The faults that the latest success line answered.
pub(super) struct Answered {
    pub(super) sightings: HashMap<CardId, super::sightings::Sighting>,
    pub(super) at: UnixMillis,
}

impl RunState {
    pub(super) fn new(origin: Origin) -> Self {
        Self {
            progress: Progress::default(),
            sightings: Sightings::new(&origin),
            held: Holding::default(),
            dropped: Dropped::default(),
            now: origin.started,
            tests_seen: TestsSeen::default(),
            tests_passed: false,
            explained: false,
            last_runtime_error: None,
            lines_before: 0,
            awaits_totals_until: 0,
            success_line: None,
            build_steps: HashMap::default(),
            is_cut: false,
            answered: None,
            origin,
        }
    }

    pub(super) fn advance(&mut self, now: UnixMillis) {
        self.now = now;
    }

    pub(super) fn has_news(&self) -> bool {
        !self.sightings.events.is_empty() || self.dropped != Dropped::default()
    }

    pub(super) fn take_report(&mut self) -> Report {
        Report {
            run: self.origin.id,
            is_apart: self.origin.is_apart,
            shows_fault: self.sightings.shows_fault(),
            events: self.sightings.take_events(),
            dropped: std::mem::take(&mut self.dropped),
        }
    }

    /// Whether an error that is logged on this line is likely to be an echo of a known fault.
    pub(super) fn is_explained_at(&self, line: u64) -> bool {
        self.explained && self.last_runtime_error.is_none_or(|last| line <= last + ECHO_LINES)
    }

    /// Takes `count` whole lines, whether or not a parser reads them.
    #[inline]
    pub(super) fn follow(&mut self, lines: &str, count: usize) {
        if self.origin.has_checks() {
            self.progress.follow(lines, count, &self.origin);
        } else if self.lines_before < self.awaits_totals_until {
            self.follow_totals(lines, count);
        }
        self.lines_before += count as u64;
    }

    /// With no command there is nothing to prove, and only the totals after a failed test matter.
    fn follow_totals(&mut self, lines: &str, count: usize) {
        let awaited = count.min((self.awaits_totals_until - self.lines_before) as usize);
        let last = (awaited < count).then(|| find_all(lines, "\n").nth(awaited - 1)).flatten();
        self.progress.follow(last.map_or(lines, |end| &lines[..=end]), awaited, &self.origin);
    }

    pub(super) fn report(&mut self, finding: Finding, text: &Transcript, service: &str) {
        if self.origin.rules.ignores(text.text()) {
            return;
        }
        if finding.tool.category == Category::Test {
            self.awaits_totals_until = self.lines_before + LINES_TO_TOTALS;
        }
        self.tests_seen.is_cut = self.is_cut || self.origin.is_filtered();
        match finding.weight {
            Weight::Setup if self.is_misconfigured() => return self.tests_seen.add(&finding),
            Weight::Certain | Weight::Setup => self.tests_seen.add(&finding),
            Weight::Echo if self.tests_seen.accounts_for(&finding) => return,
            Weight::Echo => {}
            Weight::Logged if self.is_explained_at(text.first_line) => return,
            Weight::Verdict | Weight::Pointer | Weight::Suspect if self.explained => return,
            Weight::Verdict => {}
            Weight::Logged | Weight::Pointer | Weight::Suspect => {
                return self.hold(finding, text, service);
            }
        }
        let may_be_handled = finding.tool.category == Category::Runtime && finding.test.is_none();
        let is_only_kind = !self.explained || self.last_runtime_error.is_some();
        self.last_runtime_error = (may_be_handled && is_only_kind).then_some(text.last_line);
        self.explained = true;
        self.held.clear();
        let detail = if finding.weight == Weight::Echo { Detail::Summary } else { Detail::Full };
        self.raise(finding, Shown { detail, ..Shown::once(text, service) });
    }

    fn hold(&mut self, finding: Finding, text: &Transcript, service: &str) {
        let id = self.sightings.fingerprinter.of(&finding, &self.origin.secrets);
        let service = service.to_owned();
        let held = Held { id, finding, text: text.clone(), service, count: 1, since: self.now };
        if let Some(crowded_out) = self.held.add(held) {
            self.release(crowded_out);
        }
    }

    fn is_misconfigured(&self) -> bool {
        self.sightings.iter().any(|it| it.tool.category == Category::Configuration)
    }

    pub(super) fn note_cut(&mut self) {
        self.is_cut = true;
    }

    #[inline]
    pub(super) fn raise(&mut self, mut finding: Finding, shown: Shown) {
        let Self { sightings, origin, progress, dropped, now, build_steps, .. } = self;
        let shown =
            Shown { build_step: build_steps.get(shown.service).map(String::as_str), ..shown };
        sightings.add(&mut finding, &shown, origin, progress, dropped, *now);
    }

    pub(super) fn release(&mut self, held: Held) {
        let shown = Shown { count: held.count, ..Shown::once(&held.text, &held.service) };
        self.raise(held.finding, shown);
    }

    pub(super) fn release_logged(&mut self) {
        self.held.take_logged().into_iter().for_each(|held| self.release(held));
    }

    pub(super) fn deadline(&self) -> Option<UnixMillis> {
        self.held.deadline()
    }

    pub(super) fn tick(&mut self) {
        if self.deadline().is_some_and(|deadline| deadline <= self.now) {
            self.release_logged();
        }
    }

    pub(super) fn lose_output(&mut self, bytes: Option<u64>) {
        self.dropped.gaps += 1;
        self.dropped.gap_bytes = self.dropped.gap_bytes.saturating_add(bytes.unwrap_or(0));
        self.sightings.lose_output();
    }

    /// Whether a bundler's update could answer anything, given the raw line up to its words.
    pub(super) fn awaits_update(&self, line_start: &str) -> bool {
        self.sightings.bundler_services.iter().any(|service| {
            // Colour may fall between the words of a name.
            contains(line_start, service.split([' ', ':']).next().unwrap_or_default())
        })
    }

    pub(super) fn end_recap(&mut self) {
        self.sightings.end_recap();
    }

    pub(super) fn observe(&mut self, sign: Sign, line: &str, service: &str) {
        let (scope, speaker) = match sign {
            Sign::Recap => return self.sightings.start_recap(),
            Sign::FailedRound => return self.end_round_of_tsc(),
            Sign::StepStarted => return self.start_build_step(line),
            Sign::StepPassed => return self.pass_build_step(line),
            Sign::Success(scope, speaker) => (scope, speaker),
        };
        self.success_line = Some(self.lines_before + 1);
        self.end_recap();
        if scope == Scope::Server {
            self.held.outlive(service);
        }
        self.tests_passed |= matches!(scope, Scope::Tests | Scope::SomeTests);
        self.answer(scope, speaker, line, service);
        if scope == Scope::Server && !std::mem::replace(&mut self.sightings.has_come_up, true) {
            let trials = proof::of_start(self);
            self.sightings.prove(trials, self.now);
        } else if line.contains("Watching for") {
            self.end_round_of_tsc();
        }
    }

    fn start_build_step(&mut self, line: &str) {
        if let Some((number, command)) = line.trim_start().split_once(' ')
            && self.build_steps.len() < MAX_BUILD_STEPS
        {
            self.build_steps.insert(number.to_owned(), command.to_owned());
        }
    }

    /// What a step that passed has printed is no fault.
    fn pass_build_step(&mut self, line: &str) {
        let number = line.split_whitespace().next().unwrap_or_default();
        self.held.outlive(number);
        let command = self.build_steps.remove(number).unwrap_or_default();
        let keys: Vec<CardId> =
            self.sightings.remove_where(|it| it.service == number).into_keys().collect();
        if !keys.is_empty() {
            let command = self.origin.secrets.presentable(&command, MAX_NAME_BYTES);
            self.sightings.push(Event::Withdrawn { keys, command });
            self.explained = self.sightings.shows_fault();
        }
    }

    fn answer(&mut self, scope: Scope, speaker: Speaker, line: &str, service: &str) {
        if scope == Scope::SomeTests || self.sightings.iter().next().is_none() {
            return;
        }
        let is_a_rerun = scope != Scope::Tests || self.has_run_as_many_tests(line);
        let origin = &self.origin;
        let has_run_again = |step: &Step| {
            (is_a_rerun || tool_named(&step.check.tool).is_some())
                && (scope == Scope::Server || proof::has_no_peer(step, origin))
        };
        let answered = self.sightings.remove_where(|it| {
            scope.covers(it.tool.category)
                && (it.service.is_empty() || same(&it.service, service))
                && speaker.speaks_for(it.tool)
                && it.suspects.first().map_or(is_a_rerun, |&at| has_run_again(origin.step(at)))
        });
        if !answered.is_empty() {
            let line = origin.secrets.presentable(line.trim(), MAX_NAME_BYTES);
            self.sightings.push(Event::Answered { keys: answered.keys().copied().collect(), line });
            self.sightings.start_round(self.now);
            self.explained = self.sightings.iter().next().is_some();
            self.answered = Some(Answered { sightings: answered, at: self.now });
        }
    }

    /// Fewer tests than failed before are other tests.
    fn has_run_as_many_tests(&self, line: &str) -> bool {
        let Some(now) = tally::read(line).filter(|it| it.tools != "node --test") else {
            return true;
        };
        let earlier =
            self.progress.tallies.iter().rev().find(|it| it.tools == now.tools && it.has_failed);
        let totals = earlier.and_then(|earlier| earlier.totals).zip(now.totals);
        totals.is_none_or(|(then, now)| now.ran() >= then.ran())
    }

    /// Each round of `tsc --watch` shows all its errors, so it is a run of its own.
    fn end_round_of_tsc(&mut self) {
        let round = self.sightings.round;
        self.sightings.remove_where(|it| it.tool.name == "tsc" && it.round != round);
        let faults = self.sightings.iter().filter(|it| it.tool.name == "tsc");
        let faults = faults.map(|it| Arc::clone(&it.fault)).collect();
        let trials = proof::of_tsc_round(self, faults);
        self.sightings.prove(trials, self.now);
        self.sightings.start_round(self.now);
    }
}
