//! The faults that a run has shown and not answered, and the events that tell a board of them.

use foldhash::{HashMap, HashSet};
use std::sync::Arc;

use super::origin::{MAX_NAME_BYTES, Origin};
use super::place::{Place, Placer};
use super::progress::Progress;
use super::run::MAX_REMEMBERED;
use super::{attribution, fault, stage, test_id};
use crate::board::BURST_MILLIS;
use crate::card::{Card, Category, Language};
use crate::card_id::CardId;
use crate::check::TestId;
use crate::context::Transcript;
use crate::dropped::Dropped;
use crate::finding::{Finding, Tool};
use crate::fingerprint::{self, Fingerprinter};
use crate::report::{Event, Occurrence, Trial};
use crate::time::UnixMillis;
use crate::tracking::{Detail, Order, Round, Stage, Witness};

/// After this long, the files may have changed and a fault's newest values are worth a new card.
const FRESH_MILLIS: u64 = 1000;

/// What comes with a finding.
pub(super) struct Shown<'a> {
    pub(super) text: &'a Transcript,
    pub(super) service: &'a str,
    pub(super) count: u64,
    pub(super) detail: Detail,
    /// The step that showed it and how far that had got, if the caller knows.
    pub(super) step: Option<(usize, Stage)>,
    /// The step of `docker build` that printed it.
    pub(super) build_step: Option<&'a str>,
}

impl<'a> Shown<'a> {
    pub(super) fn once(text: &'a Transcript, service: &'a str) -> Self {
        Self { text, service, count: 1, detail: Detail::Full, step: None, build_step: None }
    }
}

pub(super) struct Sighting {
    pub(super) fault: Arc<Card>,
    pub(super) tool: Tool,
    pub(super) service: String,
    /// The steps that may have shown it, the likeliest first.
    pub(super) suspects: Vec<usize>,
    pub(super) tests: Vec<TestId>,
    pub(super) count: u64,
    pub(super) round: Round,
    /// The number of occurrences of any fault before its first.
    pub(super) order: u64,
    headline: String,
    made: UnixMillis,
    last_seen: UnixMillis,
    /// Its event in the report that is being gathered, if a repeat can be added to that.
    pending: Option<usize>,
}

pub(super) struct Sightings {
    known: HashMap<CardId, Sighting>,
    /// For a saved log: every card made, as nothing changes between its rounds.
    made: HashMap<CardId, Arc<Card>>,
    pub(super) events: Vec<Event>,
    pub(super) fingerprinter: Fingerprinter,
    pub(super) round: Round,
    /// The services that have a bundler's fault. The name is empty for output with no prefix.
    pub(super) bundler_services: HashSet<String>,
    /// Whether a server has said that it is ready.
    pub(super) has_come_up: bool,
    /// Whether there was no room for some fault.
    pub(super) has_overflowed: bool,
    pub(super) has_lost_output: bool,
    placer: Placer,
    paths_read: UnixMillis,
    occurrences: u64,
    /// Set while a tool repeats failures that came before this many occurrences.
    recap_of: Option<u64>,
    /// Digests of each fault with each test that it has witnesses for.
    witnessed: HashSet<CardId>,
    /// When there may next be room for a fault.
    full_until: Option<UnixMillis>,
    /// Until then: the line numbers of the known faults. A fault on any other is a new one.
    known_lines: HashSet<u32>,
}

fn is_a_bundlers(tool: Tool) -> bool {
    tool.category == Category::Build
        && matches!(tool.language, Language::JavaScript | Language::TypeScript)
}

fn capacity(origin: &Origin) -> usize {
    origin.limits.max_active.saturating_add(origin.limits.max_ignored)
}

impl Sightings {
    pub(super) fn new(origin: &Origin) -> Self {
        Self {
            known: HashMap::default(),
            made: HashMap::default(),
            events: Vec::new(),
            fingerprinter: Fingerprinter::default(),
            round: Round { run: origin.id, number: 0, started: origin.started },
            bundler_services: HashSet::default(),
            has_come_up: false,
            has_overflowed: false,
            has_lost_output: false,
            placer: Placer::default(),
            paths_read: origin.started,
            occurrences: 0,
            recap_of: None,
            witnessed: HashSet::default(),
            full_until: None,
            known_lines: HashSet::default(),
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Sighting> {
        self.known.values()
    }

    pub(super) fn shows_fault(&self) -> bool {
        !self.known.is_empty()
    }

    pub(super) fn take_events(&mut self) -> Vec<Event> {
        self.close_pending();
        std::mem::take(&mut self.events)
    }

    /// Adds an event that later repeats must come after.
    pub(super) fn push(&mut self, event: Event) {
        self.close_pending();
        self.events.push(event);
    }

    fn close_pending(&mut self) {
        for event in self.events.iter().rev() {
            let Event::Fault(occurrence) = event else { break };
            if let Some(sighting) = self.known.get_mut(&occurrence.fault.fingerprint) {
                sighting.pending = None;
            }
        }
    }

    /// A run that lost output proves nothing.
    pub(super) fn prove(&mut self, trials: Vec<Trial>, started: UnixMillis) {
        if !trials.is_empty() && !self.has_lost_output {
            self.push(Event::Proof { round: self.round, since: started, trials });
        }
    }

    pub(super) fn start_round(&mut self, now: UnixMillis) {
        self.round = Round { number: self.round.number + 1, started: now, ..self.round };
        self.witnessed.clear();
        self.placer.start_round();
    }

    pub(super) fn start_recap(&mut self) {
        self.recap_of.get_or_insert(self.occurrences);
    }

    pub(super) fn end_recap(&mut self) {
        self.recap_of = None;
    }

    pub(super) fn lose_output(&mut self) {
        if !std::mem::replace(&mut self.has_lost_output, true) {
            self.push(Event::OutputLost);
        }
    }

    pub(super) fn remove_where(
        &mut self,
        is_gone: impl Fn(&Sighting) -> bool,
    ) -> HashMap<CardId, Sighting> {
        let removed: HashMap<_, _> = self.known.extract_if(|_, it| is_gone(it)).collect();
        if !removed.is_empty() {
            let bundlers = self.known.values().filter(|it| is_a_bundlers(it.tool));
            self.bundler_services = bundlers.map(|it| it.service.clone()).collect();
            self.full_until = None;
        }
        removed
    }

    pub(super) fn put_back(&mut self, sightings: HashMap<CardId, Sighting>) {
        self.full_until = None;
        for (key, sighting) in sightings {
            self.known.entry(key).or_insert(Sighting { pending: None, ..sighting });
        }
    }

    pub(super) fn add(
        &mut self,
        finding: &mut Finding,
        shown: &Shown,
        origin: &Origin,
        progress: &Progress,
        dropped: &mut Dropped,
        now: UnixMillis,
    ) {
        // Most of a flood is turned away before it is placed, redacted and fingerprinted.
        let is_full = Some(now) <= self.full_until && self.known.len() >= capacity(origin);
        let line = finding.location.as_ref().and_then(|location| location.line);
        if is_full && !self.known_lines.contains(&line.unwrap_or(0)) {
            self.occurrences += 1;
            dropped.group_members += finding.members_omitted;
            dropped.cards += shown.count;
            return;
        }
        if self.paths_read.plus(FRESH_MILLIS) < now {
            self.placer.paths.forget();
            self.paths_read = now;
        }
        let place = self.placer.place(finding, shown, origin, progress);
        let key = self.fingerprinter.of(finding, &origin.secrets);
        let order = self.known.get(&key).map(|sighting| sighting.order);
        if order.zip(self.recap_of).is_some_and(|(order, recap_of)| order < recap_of) {
            return;
        }
        self.occurrences += 1;
        dropped.group_members += finding.members_omitted;
        if order.is_none() && !self.make_room(origin, now) {
            dropped.cards += shown.count;
            return;
        }
        let is_fresh = |it: &Sighting| {
            it.round == self.round
                && (now <= it.made.plus(FRESH_MILLIS) || it.headline == finding.root.headline())
        };
        let needs_card = !self.known.get(&key).is_some_and(is_fresh);
        let needs_witnesses = !place.suspects.is_empty() && self.is_new_witness(key, finding);
        let is_made = self.made_card(key, shown).is_some();
        let test = (needs_card && !is_made || needs_witnesses).then(|| {
            let heading = progress.test_file.as_deref();
            test_id::read(
                finding,
                shown.text.text(),
                heading,
                &place.folder,
                &mut self.placer.paths,
                origin,
            )
        });
        let test = test.flatten();
        if needs_card {
            self.make_card(key, finding, shown, &place, test.as_ref(), origin, now);
        }
        let witnesses = if needs_witnesses {
            self.witnesses(finding, &place, test.as_ref(), origin, now)
        } else {
            Vec::new()
        };
        self.count(key, shown.count, witnesses, place.suspects, now);
    }

    fn made_card(&self, key: CardId, shown: &Shown) -> Option<&Arc<Card>> {
        self.made.get(&key).filter(|card| card.tracking.traits.detail == shown.detail)
    }

    fn is_new_witness(&mut self, key: CardId, finding: &Finding) -> bool {
        let digest = fingerprint::of_words([finding.test.as_deref().unwrap_or_default()]);
        let digest = CardId(digest.0 ^ key.0);
        let is_first = !self.known.contains_key(&key);
        self.has_overflowed |=
            self.witnessed.len() >= MAX_REMEMBERED && !self.witnessed.contains(&digest);
        self.witnessed.len() < MAX_REMEMBERED && self.witnessed.insert(digest) || is_first
    }

    /// A flood keeps its first faults. Later, the one that was seen longest ago makes way.
    fn make_room(&mut self, origin: &Origin, now: UnixMillis) -> bool {
        if self.known.len() < capacity(origin) {
            return true;
        }
        self.has_overflowed = true;
        if Some(now) <= self.full_until {
            return false;
        }
        let oldest = self.known.iter().min_by_key(|(_, it)| (it.last_seen, it.order));
        let Some((&key, oldest)) = oldest else { return false };
        self.full_until = Some(oldest.last_seen.plus(BURST_MILLIS));
        self.known_lines = self.iter().map(|it| it.fault.line()).collect();
        self.full_until < Some(now) && self.known.remove(&key).is_some()
    }

    #[expect(clippy::too_many_arguments)]
    fn make_card(
        &mut self,
        key: CardId,
        finding: &Finding,
        shown: &Shown,
        place: &Place,
        test: Option<&TestId>,
        origin: &Origin,
        now: UnixMillis,
    ) {
        let card = self.made_card(key, shown).cloned().unwrap_or_else(|| {
            let mut traits =
                fault::traits(key, finding, place.file.as_deref(), &mut self.placer.paths, origin);
            traits.stage = shown.step.map_or_else(|| stage::of(finding, test), |(_, stage)| stage);
            traits.detail = shown.detail;
            let mut card = fault::card(finding, shown.text, shown.service, traits, origin);
            card.output_lost = self.has_lost_output;
            card.step = shown.build_step.map(|it| origin.secrets.presentable(it, MAX_NAME_BYTES));
            Arc::new(card)
        });
        if origin.is_apart && self.made.len() < origin.limits.max_active {
            self.made.insert(key, Arc::clone(&card));
        }
        let earlier = self.known.remove(&key).filter(|it| it.round == self.round);
        let order = earlier.as_ref().map_or(self.occurrences - 1, |it| it.order);
        let (suspects, tests, count) =
            earlier.map(|it| (it.suspects, it.tests, it.count)).unwrap_or_default();
        if is_a_bundlers(finding.tool) && self.bundler_services.len() < MAX_REMEMBERED {
            self.bundler_services.insert(shown.service.to_owned());
        }
        let sighting = Sighting {
            fault: card,
            tool: finding.tool,
            service: shown.service.to_owned(),
            suspects,
            tests,
            count,
            round: self.round,
            order,
            headline: finding.root.headline().to_owned(),
            made: now,
            last_seen: now,
            pending: None,
        };
        self.known.insert(key, sighting);
    }

    fn witnesses(
        &mut self,
        finding: &Finding,
        place: &Place,
        test: Option<&TestId>,
        origin: &Origin,
        now: UnixMillis,
    ) -> Vec<Witness> {
        let source = test.and_then(|test| self.placer.paths.source(test.file.as_ref()?, origin));
        let is_test_case = test.is_some_and(|it| it.path.len() > 1)
            && source.is_some_and(|it| it.contains("TestCase"));
        let mut witnesses =
            attribution::witnesses(finding, &place.suspects, place.file.as_deref(), test, origin);
        for witness in &mut witnesses {
            let order = Order { run: origin.id, position: self.occurrences };
            let is_in_order = !witness.check.stops_early && !witness.check.is_shuffled;
            witness.order = (test.is_some() && is_in_order).then_some(order);
            witness.crashed_after =
                (!self.has_come_up).then(|| now.0.saturating_sub(origin.started.0));
            witness.is_test_case = is_test_case;
        }
        witnesses
    }

    fn count(
        &mut self,
        key: CardId,
        count: u64,
        witnesses: Vec<Witness>,
        suspects: Vec<usize>,
        now: UnixMillis,
    ) {
        let Some(sighting) = self.known.get_mut(&key) else { return };
        sighting.count += count;
        sighting.last_seen = now;
        sighting.tests.extend(witnesses.iter().find_map(|witness| witness.test.clone()));
        for step in suspects {
            if !sighting.suspects.contains(&step) {
                sighting.suspects.push(step);
            }
        }
        if let Some(Event::Fault(pending)) = sighting.pending.and_then(|at| self.events.get_mut(at))
        {
            pending.count += count;
            pending.witnesses.extend(witnesses);
            return;
        }
        sighting.pending = Some(self.events.len());
        let fault = Arc::clone(&sighting.fault);
        self.events.push(Event::Fault(Occurrence { fault, witnesses, count, round: self.round }));
    }
}
