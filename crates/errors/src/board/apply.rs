//! Applies a run's report to the board.

use super::coverage::{self, Ground};
use super::{BURST_MILLIS, Board};
use crate::card::{Card, Evidence, Resolution, Status};
use crate::card_id::CardId;
use crate::fingerprint;
use crate::report::{Event, Occurrence, Report, Trial, Verdict};
use crate::time::UnixMillis;
use crate::tracking::{Detail, Round, Stage, Tracking, Witness};

const MAX_WITNESSES: usize = 16;
const MAX_SESSIONS: usize = 16;
const TOGETHER_MILLIS: u64 = 1000;

impl Board {
    /// Decides what a report proves, and returns the cards that became active, new or reopened.
    pub fn apply(&mut self, report: &Report, now: UnixMillis) -> Vec<CardId> {
        self.age(now);
        let mut raised = Vec::new();
        for event in &report.events {
            match event {
                Event::Fault(occurrence) => raised.extend(self.show(occurrence, report, now)),
                Event::Answered { keys, line } => self.answer(keys, line, report.run, now),
                Event::TakenBack { keys } => raised.extend(self.take_back(keys, report.run, now)),
                Event::Withdrawn { keys, command } => self.withdraw(keys, command, report.run, now),
                Event::OutputLost => self.note_lost_output(report.run, now),
                Event::FilesSwapped => self.forget_pass(),
                Event::Proof { round, since, trials } => {
                    self.weigh(trials, *round, (!report.is_apart).then_some(*since), now);
                }
            }
        }
        if report.dropped != super::Dropped::default() {
            self.dropped.add(report.dropped);
            self.revision += 1;
        }
        let mut seen = std::collections::HashSet::new();
        raised.retain(|&id| self.card(id).is_some() && seen.insert(id));
        raised
    }

    /// Returns the card if it became active.
    fn show(
        &mut self,
        occurrence: &Occurrence,
        report: &Report,
        now: UnixMillis,
    ) -> Option<CardId> {
        let Some(id) = self.identify(occurrence, report.is_apart) else {
            let id = self.add_card(occurrence, now)?;
            let Some(taken) = self.wrongly_taken(occurrence) else { return Some(id) };
            self.swap_faults(taken, id, now);
            return Some(id);
        };
        let status = self.card(id)?.status;
        if matches!(status, Status::Resolved | Status::Stale) {
            self.activate(id, now);
        }
        let card = self.edit(id, now)?;
        record(card, occurrence, now);
        if !matches!(status, Status::Resolved | Status::Stale) {
            return None;
        }
        card.tracking.raised = occurrence.round;
        self.note_raised(id);
        Some(id)
    }

    fn add_card(&mut self, occurrence: &Occurrence, now: UnixMillis) -> Option<CardId> {
        let is_recent =
            |card: &Card| card.status == Status::Active && now <= card.updated.plus(BURST_MILLIS);
        if self.next_to_go(Status::Active).is_some_and(is_recent) {
            self.dropped.cards += occurrence.count;
            self.revision += 1;
            return None;
        }
        self.make_room(Status::Active);
        let mut card = Card::clone(&occurrence.fault);
        // A card that has moved away from this place still has the place's key for a name.
        while self.card(card.fingerprint).is_some() {
            card.fingerprint = fingerprint::of_words([card.fingerprint.to_string().as_str()]);
        }
        card.first_seen = now;
        card.updated = now;
        card.tracking.made_by = occurrence.round.run;
        card.tracking.raised = occurrence.round;
        card.tracking.shown = occurrence.round;
        record(&mut card, occurrence, now);
        let id = card.fingerprint;
        self.insert(card);
        self.note_raised(id);
        Some(id)
    }

    /// What passed before a fault appeared no longer vouches for the project.
    fn note_raised(&mut self, id: CardId) {
        if self.card(id).is_some_and(|card| !card.tracking.is_one_off()) {
            self.standing.pass = None;
        }
    }

    /// Gives the history of `old` back to the fault that is now on `new`, and the reverse.
    fn swap_faults(&mut self, old: CardId, new: CardId, now: UnixMillis) {
        let Some((first, second)) = self.card(old).cloned().zip(self.card(new).cloned()) else {
            return;
        };
        for (id, fault) in [(old, &second), (new, &first)] {
            if let Some(card) = self.edit(id, now) {
                take_text(card, fault);
                let before_the_round = card.count.saturating_sub(card.tracking.count_in_round);
                card.count = before_the_round.saturating_add(fault.tracking.count_in_round);
                card.tracking.count_in_round = fault.tracking.count_in_round;
                card.tracking.previous_key = None;
                card.tracking.witnesses.clone_from(&fault.tracking.witnesses);
            }
        }
    }

    fn shown_by(&self, run: CardId, keys: &[CardId]) -> Vec<CardId> {
        let is_meant = |it: &Tracking| it.shown.run == run && keys.contains(&it.traits.key);
        self.cards.iter().filter(|card| is_meant(&card.tracking)).map(|it| it.fingerprint).collect()
    }

    fn answer(&mut self, keys: &[CardId], line: &str, run: CardId, now: UnixMillis) {
        let answered = self.shown_by(run, keys);
        for &id in &answered {
            self.settle(id, Evidence::SuccessLine { line: line.to_owned() }, now);
        }
        if !answered.is_empty() {
            self.record_pass(line, now);
        }
    }

    fn take_back(&mut self, keys: &[CardId], run: CardId, now: UnixMillis) -> Vec<CardId> {
        let mut raised = Vec::new();
        for id in self.shown_by(run, keys) {
            if self.card(id).is_some_and(|card| card.status == Status::Resolved) {
                self.activate(id, now);
                raised.push(id);
            } else if let Some(card) = self.edit(id, now) {
                card.resolution = None;
            }
            self.note_raised(id);
        }
        raised
    }

    fn withdraw(&mut self, keys: &[CardId], command: &str, run: CardId, now: UnixMillis) {
        let withdrawn = self.shown_by(run, keys);
        self.retain(|card| card.tracking.made_by != run || !withdrawn.contains(&card.fingerprint));
        for id in withdrawn {
            self.settle(id, Evidence::CleanRun { command: command.to_owned() }, now);
        }
    }

    fn note_lost_output(&mut self, run: CardId, now: UnixMillis) {
        let shown = self.cards.iter().filter(|card| card.tracking.shown.run == run);
        for id in shown.map(|card| card.fingerprint).collect::<Vec<_>>() {
            if let Some(card) = self.edit(id, now) {
                card.output_lost = true;
            }
        }
    }

    /// Records that a fault is fixed. An ignored card stays on its list.
    fn settle(&mut self, id: CardId, evidence: Evidence, now: UnixMillis) {
        let Some(card) = self.card(id).filter(|card| card.resolution.is_none()) else { return };
        let status =
            if card.status == Status::Ignored { Status::Ignored } else { Status::Resolved };
        self.set_resolution(id, status, Resolution { at: now, evidence });
    }

    /// Of the cards of other runs, the trials speak for those that were last seen by `since`.
    fn weigh(
        &mut self,
        trials: &[Trial],
        round: Round,
        since: Option<UnixMillis>,
        now: UnixMillis,
    ) {
        for trial in trials {
            self.complete_witnesses(trial, round, now);
        }
        for trial in trials {
            let is_open = |card: &&Card| {
                let is_own = card.tracking.shown.run == round.run;
                card.resolution.is_none() && (is_own || Some(card.last_seen) <= since)
            };
            let open: Vec<CardId> =
                self.cards.iter().filter(is_open).map(|it| it.fingerprint).collect();
            let mut has_fixed_a_fault = false;
            for id in open {
                has_fixed_a_fault |= self.try_card(id, trial, round, now);
            }
            self.weigh_doubts(trial, now);
            let is_program = !trial.check.purpose.is_one_off() && !trial.command.is_empty();
            if trial.verdict == Verdict::Passed
                && (trial.is_real_check || is_program && has_fixed_a_fault)
            {
                self.record_pass(&trial.command, now);
            }
        }
    }

    /// Clears the witnesses that a trial covered. Returns whether that resolved a real fault.
    fn try_card(&mut self, id: CardId, trial: &Trial, round: Round, now: UnixMillis) -> bool {
        let Some(card) = self.card(id) else { return false };
        let key = card.tracking.traits.key;
        let is_shown = card.tracking.shown.run == round.run
            && (!trial.is_a_round || trial.faults.iter().any(|fault| fault.fingerprint == key));
        let ground_for = |witness: &Witness| {
            let is_open =
                !witness.is_cleared && (!is_shown || coverage::has_passed(witness, trial));
            is_open.then(|| coverage::ground(self, card, witness, trial, round)).flatten()
        };
        let grounds: Vec<Option<Ground>> = card.tracking.witnesses.iter().map(ground_for).collect();
        let Some(&ground) = grounds.iter().flatten().min() else { return false };
        let is_real = !card.tracking.is_one_off();
        let Some(card) = self.edit(id, now) else { return false };
        let witnesses = &mut card.tracking.witnesses;
        for (index, _) in grounds.iter().enumerate().filter(|(_, ground)| ground.is_some()) {
            witnesses[index].is_cleared = true;
            if let Some(test) = witnesses[index].test.clone() {
                witnesses.iter_mut().for_each(|other| other.is_cleared |= other.has_test(&test));
            }
        }
        if is_shown || !is_fixed(witnesses) {
            return false;
        }
        let command = trial.command.clone();
        let evidence = match (ground, trial.verdict) {
            (Ground::OneOff, _) => Evidence::ChecksPassed { command },
            (Ground::Covered, Verdict::Passed) => Evidence::CleanRun { command },
            (Ground::Covered, _) => Evidence::NotShown { command },
        };
        self.settle(id, evidence, now);
        is_real
    }

    /// Gives the witnesses of this round what only its end has shown.
    fn complete_witnesses(&mut self, trial: &Trial, round: Round, now: UnixMillis) {
        let keys: Vec<CardId> = trial.faults.iter().map(|fault| fault.fingerprint).collect();
        let earliest = trial.faults.iter().map(|fault| fault.tracking.traits.stage).min();
        for id in self.shown_by(round.run, &keys) {
            let Some(card) = self.edit(id, now) else { continue };
            for witness in card.tracking.witnesses.iter_mut().filter(|it| it.check == trial.check) {
                witness.totals = trial.totals;
                witness.earliest_stage = earliest.unwrap_or(Stage::Run);
            }
        }
    }
}

/// Every test that failed of a fault must have been seen without it. Else one check will do.
fn is_fixed(witnesses: &[Witness]) -> bool {
    let all_of = |is_member: fn(&Witness) -> bool| {
        let mut members = witnesses.iter().filter(|it| is_member(it)).peekable();
        members.peek().is_some().then(|| members.all(|witness| witness.is_cleared))
    };
    all_of(|witness| witness.test.is_some()).unwrap_or_else(|| {
        witnesses.iter().any(|witness| witness.is_cleared && !witness.is_joint)
            || all_of(|witness| witness.is_joint) == Some(true)
    })
}

/// Counts an occurrence, and lets the card show its place and values.
fn record(card: &mut Card, occurrence: &Occurrence, now: UnixMillis) {
    let fault = &*occurrence.fault;
    let old = card.tracking.traits.clone();
    let new = &fault.tracking.traits;
    let is_new_round = card.tracking.shown != occurrence.round;
    let is_same_moment = now <= card.last_seen.plus(TOGETHER_MILLIS);
    // A saved log gives the card of a fault's first report for each of its repeats.
    let is_same_report = fault.log_line.is_some()
        && card.log_line == fault.log_line
        && card.tracking.shown.run == occurrence.round.run
        && (old.key, old.detail) == (new.key, new.detail);
    if old.detail == Detail::Placeholder && new.detail != Detail::Placeholder {
        card.tracking.witnesses.clear();
        card.count = 0;
    }
    match (old.detail, new.detail) {
        _ if is_same_report => {}
        (Detail::Full | Detail::Summary, Detail::Placeholder) => {}
        (Detail::Full, Detail::Summary) => take_summary(card, fault),
        _ if is_new_round => take_text(card, fault),
        // Of several cases that come together the first stands, however the output was split.
        (Detail::Full, Detail::Full) if old.key != new.key && is_same_moment => {}
        _ if card.root_cause != fault.root_cause => take_text(card, fault),
        _ => {}
    }
    // A placeholder does not show that this very fault is still there.
    if new.detail != Detail::Placeholder || old.detail == Detail::Placeholder {
        occurrence.witnesses.iter().for_each(|it| add_witness(&mut card.tracking.witnesses, it));
        card.count = card.count.saturating_add(occurrence.count);
        let earlier = if is_new_round { 0 } else { card.tracking.count_in_round };
        card.tracking.count_in_round = earlier.saturating_add(occurrence.count);
    }
    if is_new_round {
        let has_moved =
            old.key != new.key && (old.line_text != new.line_text || old.shape != new.shape);
        let is_unsure = has_moved || old.key != new.key && new.line_text.is_none();
        card.tracking.previous_key = is_unsure.then_some(old.key);
    }
    card.last_seen = now;
    card.resolution = None;
    card.tracking.shown = occurrence.round;
    card.tracking.confirmed = now;
    if let Some(session) = fault.source.as_ref().and_then(|source| source.session.as_ref()) {
        card.sessions.retain(|known| known != session);
        card.sessions.drain(..(card.sessions.len() + 1).saturating_sub(MAX_SESSIONS));
        card.sessions.push(session.clone());
    }
}

/// Replaces all of a card but its history.
fn take_text(card: &mut Card, fault: &Card) {
    let history = std::mem::replace(card, fault.clone());
    card.fingerprint = history.fingerprint;
    card.status = history.status;
    card.count = history.count;
    card.first_seen = history.first_seen;
    card.last_seen = history.last_seen;
    card.updated = history.updated;
    card.sessions = history.sessions;
    card.diagnosis = history.diagnosis;
    card.revision = history.revision;
    let traits = fault.tracking.traits.clone();
    card.tracking = Tracking { traits, is_imported: false, ..history.tracking };
}

/// A runner's summary has the newest values, and no place.
fn take_summary(card: &mut Card, fault: &Card) {
    let said = fault.root_cause.headline().trim_end_matches("...");
    if !card.root_cause.headline().starts_with(said) {
        card.root_cause.clone_from(&fault.root_cause);
        card.context.clone_from(&fault.context);
        card.context_omitted = fault.context_omitted;
    }
    card.command.clone_from(&fault.command);
    card.directory.clone_from(&fault.directory);
    card.source.clone_from(&fault.source);
    card.tracking.traits.key = fault.tracking.traits.key;
}

fn add_witness(witnesses: &mut Vec<Witness>, new: &Witness) {
    // The fault is back, so what was said for it before no longer holds.
    for known in witnesses.iter_mut() {
        let is_same_test = new.test.as_ref().is_some_and(|test| known.has_test(test));
        known.is_cleared &= known.test.is_some() && !is_same_test;
    }
    let mut new = new.clone();
    if let Some(at) = witnesses.iter().position(|it| it.check == new.check && it.test == new.test) {
        let known = witnesses.remove(at);
        new.order = new.order.or(known.order);
    }
    if witnesses.len() >= MAX_WITNESSES {
        let is_spare = |(at, it): (usize, &Witness)| {
            let has_twin =
                |test| witnesses[at + 1..].iter().chain([&new]).any(|it| it.has_test(test));
            (it.is_cleared || it.test.as_ref().is_none_or(has_twin)).then_some(at)
        };
        match witnesses.iter().enumerate().find_map(is_spare) {
            Some(spare) => drop(witnesses.remove(spare)),
            None => {
                // There is no room to name another test, so only the whole check will do.
                witnesses.remove(witnesses.len() - 1);
                new.test = Some(crate::check::TestId::unnamed());
            }
        }
    }
    witnesses.push(new);
}
