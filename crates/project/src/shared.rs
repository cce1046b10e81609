//! A project's board in memory, kept in step with the one that other processes share.

use std::path::Path;
use std::time::Duration;

use dshlens_errors::{Board, Card, Change, Changed, UnixMillis, UnknownCard};

use crate::Project;
use crate::store::{Store, StoreError};

/// How long a change waits for another process's lock before it is left for later.
const SHORT_WAIT: Duration = Duration::from_millis(50);
const LONG_WAIT: Duration = Duration::from_secs(3);
/// A lock that is held for less than this is no failure.
const PATIENCE_MILLIS: u64 = 3000;
/// With more changes than this unsaved, the board goes on in memory alone.
const MAX_UNSAVED: usize = 1024;

/// Memory is the authority: a change always takes effect, and is saved when the store allows.
pub struct SharedBoard {
    board: Board,
    store: Option<Store>,
    /// If nothing is to be saved: the board as it is stored, without the changes made here.
    stored: Option<Board>,
    saves: bool,
    unsaved: Vec<Unsaved>,
    failure: Option<String>,
    notice: Option<String>,
    has_told_of_failure: bool,
}

struct Unsaved {
    change: Change,
    at: UnixMillis,
    /// The name under which it may be done only once.
    import: Option<String>,
    is_in_memory: bool,
}

type Outcome = Result<Changed, UnknownCard>;

impl SharedBoard {
    /// Reads the stored board, if there is one. Nothing is created before the first change.
    pub fn open(state_folder: &Path, project: &Project, now: UnixMillis) -> Self {
        let mut shared = Self::unread(state_folder, project);
        shared.load(LONG_WAIT, now);
        shared
    }

    /// Like [`SharedBoard::open`], but the board is empty until the first change or refresh.
    pub fn unread(state_folder: &Path, project: &Project) -> Self {
        Self { store: Some(Store::new(state_folder, project)), saves: true, ..Self::in_memory() }
    }

    /// Shows what other processes save, and keeps its own changes in memory.
    pub fn read_only(state_folder: &Path, project: &Project, now: UnixMillis) -> Self {
        let mut shared = Self::unread(state_folder, project);
        shared.saves = false;
        shared.stored = Some(Board::default());
        shared.load(LONG_WAIT, now);
        shared
    }

    /// A board that is not saved.
    pub fn in_memory() -> Self {
        Self {
            board: Board::default(),
            store: None,
            stored: None,
            saves: false,
            unsaved: Vec::new(),
            failure: None,
            notice: None,
            has_told_of_failure: false,
        }
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    /// Applies a change to the latest state of the board.
    pub fn change(&mut self, change: Change, now: UnixMillis) -> Outcome {
        self.submit(Unsaved { change, at: now, import: None, is_in_memory: false })
    }

    /// Takes in the cards that release 0.1.0 saved for a session, unless that has been done.
    pub fn import(&mut self, session: &str, mut cards: Vec<Card>, now: UnixMillis) {
        cards.iter_mut().for_each(|card| card.sessions = vec![session.to_owned()]);
        let import = Some(session.to_owned());
        // An import names no card that could be unknown.
        let _ = self.submit(Unsaved {
            change: Change::Import(cards),
            at: now,
            import,
            is_in_memory: false,
        });
    }

    /// Takes in what other processes have saved, tries again to save, and lets time pass. Says
    /// whether the board has changed.
    pub fn refresh(&mut self, now: UnixMillis) -> bool {
        let revision = self.board.revision();
        if !self.has_unsaved_changes() {
            self.load(SHORT_WAIT, now);
        } else {
            self.save(SHORT_WAIT, now);
            self.board.age(now);
        }
        self.board.revision() != revision
    }

    /// Waits a few seconds for the store if it has to. Says whether every change is saved.
    pub fn flush(&mut self, now: UnixMillis) -> bool {
        if self.has_unsaved_changes() {
            self.save(LONG_WAIT, now);
        }
        self.unsaved.is_empty() && self.failure.is_none()
    }

    /// Whether [`SharedBoard::refresh`] has something to save.
    pub fn has_unsaved_changes(&self) -> bool {
        self.saves && !self.unsaved.is_empty()
    }

    /// Whether its changes are meant to be saved.
    pub fn saves(&self) -> bool {
        self.saves
    }

    /// Why the board cannot be read or saved, while it cannot.
    pub fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    /// What the user has not been told yet: the first failure, or that a damaged file was set aside.
    pub fn take_notice(&mut self) -> Option<String> {
        self.notice.take()
    }

    /// How many saved cards are damaged or from a later release. They are left as they are.
    pub fn unreadable(&self) -> usize {
        self.store.as_ref().map_or(0, Store::unreadable)
    }

    fn submit(&mut self, unsaved: Unsaved) -> Outcome {
        let now = unsaved.at;
        if self.store.is_none() {
            return self.board.change(&unsaved.change, now);
        }
        self.unsaved.push(unsaved);
        if self.saves
            && let Some(outcome) = self.save(SHORT_WAIT, now)
        {
            return outcome;
        }
        let Some(last) = self.unsaved.last_mut() else { return Ok(Changed::default()) };
        last.is_in_memory = true;
        let outcome = self.board.change(&last.change, now);
        self.store.iter_mut().filter(|_| self.saves).for_each(Store::forget_loaded);
        if self.unsaved.len() > MAX_UNSAVED {
            if self.saves && self.failure.is_none() {
                self.fail(&StoreError::Locked, "saved");
            }
            self.store = None;
            self.unsaved.clear();
        }
        outcome
    }

    fn load(&mut self, wait: Duration, now: UnixMillis) {
        let revision = self.stored.as_ref().map(Board::revision);
        if let Some(store) = self.store.as_mut().filter(|store| store.may_have_changed()) {
            match store.load(self.stored.as_mut().unwrap_or(&mut self.board), wait) {
                Ok(_) => self.failure = None,
                Err(StoreError::Locked) if wait == SHORT_WAIT => {}
                Err(StoreError::Damaged) if self.saves => drop(self.set_aside(wait)),
                Err(error) => self.fail(&error, "read"),
            }
        }
        if let Some(stored) = self.stored.as_ref().filter(|it| Some(it.revision()) != revision) {
            let mut board = stored.clone();
            // A card that was acted on here may have been cleared elsewhere.
            self.unsaved.iter().for_each(|it| drop(board.change(&it.change, it.at)));
            self.board.replace(board);
        }
        self.board.age(now);
    }

    /// Does the unsaved changes again on the stored board. Returns the outcome of the last.
    fn save(&mut self, wait: Duration, now: UnixMillis) -> Option<Outcome> {
        let mut result = self.try_to_save(wait);
        if matches!(result, Err(StoreError::Damaged)) && self.set_aside(wait) {
            result = self.try_to_save(wait);
        }
        match result {
            Ok(outcome) => {
                self.unsaved.clear();
                self.failure = None;
                outcome
            }
            Err(error) => {
                let since = self.unsaved.first().map_or(now, |first| first.at);
                let is_brief =
                    wait == SHORT_WAIT && now.0.saturating_sub(since.0) < PATIENCE_MILLIS;
                if !(is_brief && matches!(error, StoreError::Locked)) {
                    self.fail(&error, "saved");
                }
                None
            }
        }
    }

    fn try_to_save(&mut self, wait: Duration) -> Result<Option<Outcome>, StoreError> {
        let Some(store) = &mut self.store else { return Ok(None) };
        // The board in memory stays as it is unless all goes well.
        let mut board = self.board.clone();
        let outcome = store.update(&mut board, wait, |board, writer, is_new| {
            let mut outcome = None;
            for Unsaved { change, at, import, is_in_memory } in &self.unsaved {
                let is_due = import.as_deref().map_or(Ok(true), |name| writer.note_import(name))?;
                // A new file takes the board in memory, which has had some of these changes.
                outcome = (is_due && !(is_new && *is_in_memory)).then(|| board.change(change, *at));
            }
            Ok(outcome)
        })?;
        self.board = board;
        Ok(outcome)
    }

    /// Says whether the damaged file is out of the way.
    fn set_aside(&mut self, wait: Duration) -> bool {
        let Some(store) = &mut self.store else { return false };
        match store.set_aside(wait) {
            Ok(Some(aside)) => {
                let aside = aside.display();
                self.notice =
                    Some(format!("the project's board was damaged; it is kept as {aside}"));
                true
            }
            Ok(None) => true,
            Err(_) => {
                self.fail(&StoreError::Damaged, "read");
                false
            }
        }
    }

    fn fail(&mut self, error: &StoreError, verb: &str) {
        let Some(store) = &self.store else { return };
        let failure =
            format!("the project's board cannot be {verb}: {error} ({})", store.path().display());
        if !std::mem::replace(&mut self.has_told_of_failure, true) {
            tracing::warn!("{failure}");
            self.notice = Some(failure.clone());
        }
        self.failure = Some(failure);
    }
}
