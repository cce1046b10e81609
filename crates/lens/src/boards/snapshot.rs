//! A board at one moment: all that a view, an export or the agent is told of it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use dshlens_errors::{Board, Card, CardId, Counts, Dropped, Health, Pass, Status, UnixMillis};
use dshlens_harness::SessionId;
use serde::{Serialize, Serializer};

use super::project_board::ProjectBoard;
use super::session::SessionState;
use super::{Diagnosis, Scope, SettingValues};

/// Limits the size of the tool's reply.
const MAX_AGENT_CARDS: usize = 20;
const MAX_STALE_CARDS: usize = 3;
const MAX_AGENT_CHARACTERS: usize = 240;

/// Whether the cards will survive a restart.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Storage {
    Working,
    /// DSH has no storage service.
    Absent,
    Failing {
        reason: String,
    },
}

/// Its JSON is that of `dshlens errors scan`, and the fields that only a session has.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Snapshot {
    schema: u32,
    #[cfg_attr(test, ts(type = "string"))]
    pub session: SessionId,
    /// The project's root, which the cards' paths start from.
    pub project: String,
    /// Grows with every change to any field, while the process lives.
    pub revision: u64,
    /// Whether commands are being read.
    pub enabled: bool,
    pub health: Health,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub passed: Option<Pass>,
    pub counts: Counts,
    pub dropped: Dropped,
    pub storage: Storage,
    /// Saved cards that are damaged or from a later release. They stay in storage.
    pub unreadable: usize,
    /// What else went wrong with saved cards.
    pub notices: Vec<String>,
    pub diagnoses: BTreeMap<CardId, Diagnosis>,
    #[serde(rename = "cards", serialize_with = "serialize_cards")]
    #[cfg_attr(test, ts(as = "Vec<Card>"))]
    board: Arc<Board>,
}

fn serialize_cards<S: Serializer>(board: &Arc<Board>, serializer: S) -> Result<S::Ok, S::Error> {
    board.cards().serialize(serializer)
}

impl Snapshot {
    pub(super) fn new(
        id: &SessionId,
        session: &SessionState,
        project: &ProjectBoard,
        board: &Arc<Board>,
        revision: u64,
        settings: SettingValues,
    ) -> Self {
        let failure = session.import_failure.as_ref();
        let failure = failure.map(|it| format!("cards from dshlens 0.1.0 cannot be read: {it}"));
        Self {
            schema: 1,
            session: id.clone(),
            project: project.files.root().to_owned(),
            revision,
            enabled: settings.enabled,
            health: board.health(),
            passed: board.last_pass().cloned(),
            counts: board.counts(),
            dropped: board.dropped(),
            storage: project.storage(),
            unreadable: session.unreadable + project.shared.unreadable(),
            notices: project.notice.iter().cloned().chain(failure).collect(),
            diagnoses: project.diagnoses.clone(),
            board: Arc::clone(board),
        }
    }

    /// This snapshot of a project, with only the cards of `scope`.
    #[must_use]
    pub fn narrowed(&self, scope: Scope) -> Self {
        let mut narrowed = self.clone();
        if scope == Scope::Session {
            let board = self.board.of_session(&self.session.0);
            narrowed.health = board.health();
            narrowed.passed = board.last_pass().cloned();
            narrowed.counts = board.counts();
            narrowed.diagnoses.retain(|&id, _| board.card(id).is_some());
            narrowed.board = Arc::new(board);
        }
        narrowed
    }

    /// In order of first appearance.
    pub fn cards(&self) -> &[Card] {
        self.board.cards()
    }

    pub fn card(&self, id: CardId) -> Option<&Card> {
        self.board.card(id)
    }

    /// One sentence for each thing that the board misses or will not keep.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.omissions();
        notes.extend(match &self.storage {
            Storage::Working => None,
            Storage::Absent => {
                Some("Cards last until exit: Harness's storageDomain service is absent.".to_owned())
            }
            Storage::Failing { reason } => Some(format!("Cards are not being saved: {reason}")),
        });
        notes.extend(self.notices.iter().map(|notice| format!("Note: {notice}")));
        notes
    }

    fn omissions(&self) -> Vec<String> {
        let off = "Commands are not being read: the `enabled` setting is off.";
        let unreadable = (self.unreadable > 0).then(|| {
            format!("Saved cards that are damaged or need a newer dshlens: {}.", self.unreadable)
        });
        let notes = (!self.enabled).then(|| off.to_owned()).into_iter();
        notes.chain(self.dropped.notes()).chain(unreadable).collect()
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a snapshot has only string keys")
    }

    pub fn to_markdown(&self) -> String {
        let head = [format!("# Errors\n\n{}", self.counts)].into_iter().chain(self.omissions());
        let sections = self.cards().iter().map(Card::to_markdown);
        head.map(|line| line + "\n").chain(sections).collect::<Vec<_>>().join("\n")
    }

    /// The active cards in a few lines each, those of the latest command first.
    pub fn for_agent(&self) -> String {
        let mut active: Vec<&Card> = self.board.list(Status::Active).collect();
        active.sort_by_key(|card| Reverse(card.last_seen));
        let mut lines = vec![match &self.passed {
            _ if self.health == Health::Broken => format!("Errors: {}.", self.counts),
            Some(pass) => {
                let age = pass.at.ago(UnixMillis::from(std::time::SystemTime::now()));
                format!("No active errors. Passed {age}: {}", brief(&pass.check))
            }
            None => "No active errors, but no check shows that the project is healthy.".to_owned(),
        }];
        for (number, card) in (1..).zip(active.iter().take(MAX_AGENT_CARDS)) {
            let place = card.location.as_ref().map(|location| format!("at {location}"));
            let test = card.test.as_ref().map(|test| format!("test {}", brief(test)));
            let count = (card.count > 1).then(|| format!("{} times", card.count));
            let command = card.command.as_ref().map(|line| format!("from: {}", brief(line)));
            let source =
                card.source.as_ref().filter(|it| it.session.as_ref() != Some(&self.session.0));
            let source =
                source.map(|source| format!("run outside this session, by {}", source.name));
            let facts: Vec<String> =
                [place, test, count, command, source].into_iter().flatten().collect();
            lines.push(format!("{number}. {}\n   {}", brief(&card.title()), facts.join("; ")));
        }
        if let Some(hidden @ 1..) = active.len().checked_sub(MAX_AGENT_CARDS) {
            lines.push(format!("{hidden} more are not shown."));
        }
        for card in self.board.list(Status::Stale).take(MAX_STALE_CARDS) {
            let command = card.settling_command.as_deref().map(brief).unwrap_or_default();
            lines.push(format!(
                "Unconfirmed for a day: {}\n   to check: {command}",
                brief(&card.title())
            ));
        }
        lines.extend(self.omissions());
        lines.join("\n")
    }
}

fn brief(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MAX_AGENT_CHARACTERS) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => line,
    }
}
