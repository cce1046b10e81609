//! Turns the output of the command of `errors run` into cards, and cards into text for stderr.
//! It writes nothing itself: the caller knows where the command's output leaves room.

use std::ffi::OsString;
use std::io;
use std::time::Duration;

use dshlens_errors::{
    Board, Capture, CardId, Change, Exit, Report, RunReader, Secrets, Source, UnixMillis,
    follows_a_file, only_reads,
};
use dshlens_project::{Project, SharedBoard};
use dshlens_term::text;

use super::report::{Palette, note, resolved_note, summary};
use super::{Caps, now};
use dshlens_project::folders;

/// The least time between two reports, each of which is a write to the disk.
const REPORT_PAUSE_MILLIS: u64 = 100;
const RETRY_MILLIS: u64 = 500;
const MAX_RESOLVED_NOTES: usize = 5;

/// The flags of `errors run` that concern cards.
#[derive(clap::Args)]
pub(super) struct Options {
    /// Leave the project's board as it is
    #[arg(long)]
    no_save: bool,
    #[command(flatten)]
    caps: Caps,
}

pub(super) struct Observer {
    reader: RunReader,
    cards: Cards,
    /// When the reader's news is next taken, if it has been fed since it last was.
    report_due: Option<UnixMillis>,
    last_report: UnixMillis,
}

/// Where reports go.
struct Cards {
    /// This run's alone.
    own: Board,
    /// Those that were raised and not yet noted.
    raised: Vec<CardId>,
    /// `None` if nothing is to be saved.
    project: Option<Project>,
    /// Opened by the first report.
    shared: Option<SharedBoard>,
    /// A mistake in the rules, until it has been told.
    notice: Option<String>,
}

impl Observer {
    /// Cannot fail: the command runs whatever happens to its cards.
    pub(super) fn start(command: &[OsString], capture: Capture, options: &Options) -> Self {
        let command = command_line(command);
        let own = options.caps.board();
        let mut reader = RunReader::new(&command, capture, now())
            .even_if_only_reading()
            .with_secrets(Secrets::from_env(std::env::vars_os()))
            .started_by(Source { name: "errors run".to_owned(), session: None });
        reader.set_limits(own.limits());
        let directory = std::env::current_dir().ok();
        let project = directory.as_deref().map(Project::containing);
        let mut notice = None;
        if let Some((project, directory)) = project.as_ref().zip(directory) {
            let rules = project.rules().inspect_err(|error| notice = Some(error.to_string()));
            reader = reader.with_rules(rules.unwrap_or_default());
            reader = reader.in_project(project.files()).in_directory(&directory.to_string_lossy());
        }
        // What `cat` shows is old or quoted, and says nothing of the project as it is now.
        let is_news = !only_reads(&command) || follows_a_file(&command);
        let project = project.filter(|_| is_news && !options.no_save);
        let cards = Cards { own, raised: Vec::new(), project, shared: None, notice };
        Self { reader, cards, report_due: None, last_report: UnixMillis(0) }
    }

    pub(super) fn feed(&mut self, bytes: &[u8]) {
        self.reader.feed(bytes, now());
        self.pass_report_on();
    }

    /// How long until `tick` has work to do, if no more output comes.
    pub(super) fn deadline(&self) -> Option<Duration> {
        let is_unsaved = self.cards.shared.as_ref().is_some_and(SharedBoard::has_unsaved_changes);
        let retry = is_unsaved.then_some(UnixMillis(self.last_report.0 + RETRY_MILLIS));
        let due = [self.reader.deadline(), self.report_due, retry].into_iter().flatten().min()?;
        Some(Duration::from_millis(due.0.saturating_sub(now().0)))
    }

    pub(super) fn tick(&mut self) {
        self.reader.tick(now());
        self.pass_report_on();
        if let Some(shared) = self.cards.shared.as_mut().filter(|it| it.has_unsaved_changes())
            && self.last_report.0.abs_diff(now().0) >= RETRY_MILLIS
        {
            shared.refresh(now());
            self.last_report = now();
        }
    }

    /// Whole lines about the cards raised since the last call.
    pub(super) fn take_notes(&mut self) -> String {
        let Cards { own, raised, .. } = &mut self.cards;
        let cards = raised.drain(..).filter_map(|id| own.card(id));
        let notes: String = cards.map(|card| note(card, Palette::of(&io::stderr()))).collect();
        notes + &self.cards.take_notice()
    }

    /// The summary, as whole lines. It is printed after a blank line, unless it is empty.
    pub(super) fn finish(self, exit: Exit) -> String {
        let Self { reader, mut cards, .. } = self;
        let ended = now();
        cards.apply(reader.finish(exit, ended), ended);
        let palette = Palette::of(&io::stderr());
        let mut text = summary(&cards.own, palette);
        if let Some(shared) = &mut cards.shared {
            shared.flush(now());
            let resolved = shared.board().cards().iter().filter(|card| {
                let is_own = cards.own.card(card.fingerprint).is_some();
                card.resolution.as_ref().is_some_and(|it| it.at == ended) && !is_own
            });
            text.extend(resolved.take(MAX_RESOLVED_NOTES).map(|card| resolved_note(card, palette)));
        }
        text + &cards.take_notice()
    }

    fn pass_report_on(&mut self) {
        let now = now();
        if self.last_report.0.abs_diff(now.0) < REPORT_PAUSE_MILLIS {
            self.report_due = Some(UnixMillis(self.last_report.0 + REPORT_PAUSE_MILLIS));
            return;
        }
        self.report_due = None;
        if let Some(report) = self.reader.take_report() {
            self.cards.apply(report, now);
            self.last_report = now;
        }
    }
}

impl Cards {
    fn apply(&mut self, report: Report, now: UnixMillis) {
        for id in self.own.apply(&report, now) {
            if !self.raised.contains(&id) {
                self.raised.push(id);
            }
        }
        let Some(project) = self.project.as_ref().filter(|_| !report.is_empty()) else { return };
        let open = || match folders::state() {
            Some(state) => SharedBoard::unread(&state, project),
            None => SharedBoard::in_memory(),
        };
        // A report names no card that could be unknown.
        let _ = self.shared.get_or_insert_with(open).change(Change::Report(report), now);
    }

    fn take_notice(&mut self) -> String {
        let notices = [self.notice.take(), self.shared.as_mut().and_then(SharedBoard::take_notice)];
        notices.iter().flatten().map(|it| format!("dshlens: {}\n", text::visible(it))).collect()
    }
}

/// The command as a shell would take it.
fn command_line(words: &[OsString]) -> String {
    let quoted = words.iter().map(|word| word.to_string_lossy()).map(|word| {
        let is_plain = |c: char| c.is_alphanumeric() || "-_./=:,@%+".contains(c);
        if !word.is_empty() && word.chars().all(is_plain) {
            word.into_owned()
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    });
    quoted.collect::<Vec<_>>().join(" ")
}
