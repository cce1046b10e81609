//! One project's board in an SQLite file.
//!
//! The file is opened for each use, so no process holds on to one that was set aside or removed.
//! It has a rollback journal, as a write-ahead log cannot be read from a read-only sandbox.

use std::collections::HashSet;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use dshlens_errors::{Board, Card, CardId, RecordError, UnixMillis};
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, TransactionBehavior, params};

use crate::{Project, private, sweep};

pub(crate) const EXTENSION: &str = "sqlite";
/// Some file systems keep times in steps of this size.
const FILE_TIME_STEP: Duration = Duration::from_secs(2);
const SCHEMA_VERSION: i64 = 1;
const SCHEMA: &str = "
    CREATE TABLE board (root BLOB NOT NULL, epoch INTEGER NOT NULL, revision INTEGER NOT NULL, record TEXT);
    CREATE TABLE cards (id TEXT NOT NULL UNIQUE, revision INTEGER NOT NULL, record TEXT NOT NULL);
    CREATE TABLE imports (name TEXT PRIMARY KEY);
    PRAGMA user_version = 1;";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("another process keeps it locked")]
    Locked,
    #[error("it is damaged")]
    Damaged,
    #[error("a later dshlens wrote it; upgrade this one")]
    Newer,
    #[error("{0}")]
    Sqlite(rusqlite::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::Locked,
            // The statements are constants, so a general error means that a table is not as it was.
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown)
            | None => Self::Damaged,
            _ => Self::Sqlite(error),
        }
    }
}

type Result<T> = std::result::Result<T, StoreError>;

/// Which state of which file a board in memory was last brought up to.
#[derive(Clone, Copy, PartialEq)]
struct Version {
    /// Chosen when the file is made.
    epoch: i64,
    revision: i64,
}

pub(crate) struct Store {
    path: PathBuf,
    root: PathBuf,
    loaded: Option<Version>,
    /// The file's time at the last load, if it was old enough for any later write to change it.
    settled_time: Option<SystemTime>,
    /// The ids of the rows that hold no card that this release can read.
    unreadable: HashSet<String>,
}

/// A board's file, locked for writing.
pub(crate) struct Writer<'a>(&'a Connection);

impl Writer<'_> {
    /// Notes that `name` has been imported, and says whether that is news.
    pub(crate) fn note_import(&self, name: &str) -> Result<bool> {
        Ok(self.0.execute("INSERT OR IGNORE INTO imports VALUES (?)", [name])? > 0)
    }
}

impl Store {
    pub(crate) fn new(state_folder: &Path, project: &Project) -> Self {
        let root = project.root();
        let name = root.file_name().unwrap_or_default().to_string_lossy();
        let name: String = name
            .chars()
            .filter(|c| c.is_ascii_alphanumeric() || "-_".contains(*c))
            .take(40)
            .collect();
        let mut digest = fnv::FnvHasher::default();
        std::hash::Hasher::write(&mut digest, root.as_os_str().as_encoded_bytes());
        let file = format!("{name}-{:016x}.{EXTENSION}", std::hash::Hasher::finish(&digest));
        let path = state_folder.join("boards").join(file);
        Self {
            path,
            root: root.to_owned(),
            loaded: None,
            settled_time: None,
            unreadable: HashSet::new(),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn unreadable(&self) -> usize {
        self.unreadable.len()
    }

    /// The board in memory has changes of its own, so the next use replaces all of it.
    pub(crate) fn forget_loaded(&mut self) {
        self.loaded = None;
    }

    /// Far cheaper than a load that finds nothing new.
    pub(crate) fn may_have_changed(&self) -> bool {
        self.loaded.is_none()
            || self.settled_time.is_none()
            || self.settled_time != self.file_time()
    }

    fn file_time(&self) -> Option<SystemTime> {
        fs::metadata(&self.path).and_then(|file| file.modified()).ok()
    }

    /// Brings `board` up to date, and says whether there is a stored one.
    pub(crate) fn load(&mut self, board: &mut Board, wait: Duration) -> Result<bool> {
        if !self.path.try_exists()? {
            return Ok(false);
        }
        self.settled_time = None;
        let time = self.file_time().filter(|it| it.elapsed().is_ok_and(|age| age > FILE_TIME_STEP));
        let mut connection = connect(&self.path, wait)?;
        let transaction = connection.transaction()?;
        let is_made = has_schema(&transaction)?;
        if is_made {
            self.read_changes(&transaction, board)?;
        }
        self.settled_time = time;
        Ok(is_made)
    }

    /// Brings `board` up to date, lets `edit` change it, and saves it, all in one transaction.
    /// `edit` is told whether the file is new. Such a file takes the board as it is.
    pub(crate) fn update<T>(
        &mut self,
        board: &mut Board,
        wait: Duration,
        edit: impl FnOnce(&mut Board, &Writer, bool) -> Result<T>,
    ) -> Result<T> {
        self.create_file()?;
        let mut connection = connect(&self.path, wait)?;
        connection.pragma_update(None, "synchronous", "NORMAL")?;
        // What is cleared may have been a secret that redaction missed.
        connection.pragma_update(None, "secure_delete", "ON")?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let is_new = !has_schema(&transaction)?;
        let mut version = if is_new {
            self.create_tables(&transaction)?
        } else {
            self.read_changes(&transaction, board)?
        };
        let known: HashSet<CardId> = board.cards().iter().map(|card| card.fingerprint).collect();
        let revision = if is_new { 0 } else { board.revision() };
        self.loaded = None;
        let result = edit(board, &Writer(&transaction), is_new)?;
        if board.revision() != revision {
            version.revision += 1;
            self.write_changes(&transaction, board, revision, &known, version)?;
        }
        transaction.commit()?;
        self.loaded = Some(version);
        if let Some(folder) = self.path.parent() {
            sweep::forget_gone_projects(folder, is_new);
        }
        Ok(result)
    }

    fn create_file(&self) -> io::Result<()> {
        if self.path.exists() {
            return Ok(());
        }
        private::create_folder(self.path.parent().unwrap_or(&self.path))?;
        match private::file().create_new(true).open(&self.path) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
            _ => Ok(()),
        }
    }

    fn create_tables(&mut self, connection: &Connection) -> Result<Version> {
        let epoch = RandomState::new().hash_one(&self.path).cast_signed();
        connection.execute_batch(SCHEMA)?;
        let root = self.root.as_os_str().as_encoded_bytes();
        connection.execute("INSERT INTO board VALUES (?, ?, 0, NULL)", params![root, epoch])?;
        self.unreadable.clear();
        Ok(Version { epoch, revision: 0 })
    }

    fn read_changes(&mut self, connection: &Connection, board: &mut Board) -> Result<Version> {
        let (version, state) =
            connection.query_row("SELECT epoch, revision, record FROM board", [], |row| {
                let version = Version { epoch: row.get(0)?, revision: row.get(1)? };
                Ok((version, row.get::<_, Option<String>>(2)?))
            })?;
        if self.loaded == Some(version) {
            return Ok(version);
        }
        let since =
            self.loaded.filter(|it| it.epoch == version.epoch && it.revision < version.revision);
        let since = since.map_or(-1, |loaded| loaded.revision);
        let mut query = connection
            .prepare("SELECT id, iif(revision > ?, record, NULL) FROM cards ORDER BY rowid")?;
        let mut rows = query.query([since])?;
        let mut stored = HashSet::new();
        let mut changed = Vec::new();
        while let Some(row) = rows.next()? {
            let id: String = row.get(0)?;
            if let Ok(Some(record)) = row.get_ref(1)?.as_bytes_or_null() {
                match Card::from_record(&String::from_utf8_lossy(record)) {
                    Ok(card) if card.fingerprint.to_string() == id => changed.push(card),
                    _ => drop(self.unreadable.insert(id.clone())),
                }
            }
            stored.insert(id);
        }
        match state.map(|state| board.restore_state(&state)) {
            Some(Err(RecordError::Newer(_))) => return Err(StoreError::Newer),
            Some(Err(_)) => return Err(StoreError::Damaged),
            _ => {}
        }
        self.unreadable.retain(|id| stored.contains(id));
        board.retain(|card| since >= 0 && stored.contains(&card.fingerprint.to_string()));
        changed.into_iter().for_each(|card| board.insert(card));
        self.loaded = Some(version);
        Ok(version)
    }

    fn write_changes(
        &mut self,
        connection: &Connection,
        board: &Board,
        since: u64,
        known: &HashSet<CardId>,
        version: Version,
    ) -> Result<()> {
        for gone in known.iter().filter(|id| board.card(**id).is_none()) {
            connection.execute("DELETE FROM cards WHERE id = ?", [gone.to_string()])?;
        }
        let mut save = connection.prepare(
            "INSERT INTO cards VALUES (?, ?, ?)
             ON CONFLICT (id) DO UPDATE SET revision = excluded.revision, record = excluded.record",
        )?;
        for card in board.changed_since(since) {
            let id = card.fingerprint.to_string();
            if self.unreadable.remove(&id) {
                let aside = format!("{id}.unreadable-{}", version.revision);
                connection.execute("UPDATE cards SET id = ? WHERE id = ?", [&aside, &id])?;
                self.unreadable.insert(aside);
            }
            save.execute(params![id, version.revision, card.to_record()])?;
        }
        connection.execute(
            "UPDATE board SET revision = ?, record = ?",
            params![version.revision, board.state_record()],
        )?;
        Ok(())
    }

    /// Moves a damaged file out of the way, and returns where to, unless another process just has.
    pub(crate) fn set_aside(&mut self, wait: Duration) -> Result<Option<PathBuf>> {
        let lock: File =
            private::file().create(true).open(self.path.with_file_name("repair.lock"))?;
        lock.try_lock().map_err(|_| StoreError::Locked)?;
        self.loaded = None;
        let is_sound = self.load(&mut Board::default(), wait).and_then(|exists| {
            let check = |it: Connection| {
                it.query_row("PRAGMA quick_check", [], |row| row.get::<_, String>(0))
            };
            Ok(!exists || check(connect(&self.path, wait)?)? == "ok")
        });
        self.loaded = None;
        match is_sound {
            Ok(true) => Ok(None),
            Ok(false) | Err(StoreError::Damaged) => {
                let now = UnixMillis::from(SystemTime::now());
                let aside = self.path.with_extension(format!("damaged-{}", now.0));
                fs::rename(&self.path, &aside)?;
                Ok(Some(aside))
            }
            Err(error) => Err(error),
        }
    }
}

/// SQLite opens a file that cannot be written for reading alone.
fn connect(path: &Path, wait: Duration) -> Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(wait)?;
    Ok(connection)
}

fn has_schema(connection: &Connection) -> Result<bool> {
    match connection.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0))? {
        0 => Ok(false),
        SCHEMA_VERSION => Ok(true),
        _ => Err(StoreError::Newer),
    }
}

/// The root of the project whose board is in a file, if it can be read at once and is UTF-8.
pub(crate) fn root_of(path: &Path) -> Option<PathBuf> {
    let connection = connect(path, Duration::ZERO).ok()?;
    has_schema(&connection).ok().filter(|it| *it)?;
    let root = connection.query_row("SELECT root FROM board", [], |row| row.get::<_, Vec<u8>>(0));
    Some(String::from_utf8(root.optional().ok()??).ok()?.into())
}
