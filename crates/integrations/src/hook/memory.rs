//! What the hooks of one session remember from call to call.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use dshlens_errors::CardId;
use dshlens_project::private;
use serde::{Deserialize, Serialize};

const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 60 * 60);
const LOCK_WAIT: Duration = Duration::from_secs(4);
/// The most that is read of an agent's file at once.
pub(super) const MAX_READ_BYTES: u64 = 16 << 20;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Memory {
    pub(super) first_directory: Option<String>,
    /// Where Claude Code's shell was at the last call.
    pub(super) last_directory: Option<String>,
    /// The active cards that the model knows of.
    pub(super) told: BTreeSet<CardId>,
    /// Cards of its own commands that it was not shown.
    pub(super) unseen: BTreeSet<CardId>,
    pub(super) jobs: Vec<Job>,
    /// How much of Codex's transcript has been read.
    pub(super) transcript_bytes: Option<u64>,
    /// The latest of Codex's calls that are on the board.
    pub(super) calls: Vec<String>,
}

/// A command that Claude Code runs in the background.
#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    /// Redacted.
    pub(super) command: String,
    pub(super) directory: String,
    pub(super) output_path: String,
    pub(super) bytes_read: u64,
}

/// Locked while it lives, as an agent runs hooks side by side.
pub(super) struct MemoryFile {
    file: File,
    saved: Vec<u8>,
    pub(super) memory: Memory,
}

impl MemoryFile {
    pub(super) fn lock(agent_folder: &Path, session: &str, sweeps: bool) -> Result<Self> {
        let folder = agent_folder.join("sessions");
        let name: String =
            session.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').take(100).collect();
        let path = folder.join(format!("{name}.json"));
        if sweeps {
            remove_old(&folder);
        }
        let open = || {
            private::create_folder(&folder)?;
            private::file().read(true).create(true).open(&path)
        };
        let mut file = open().with_context(|| format!("cannot write {}", path.display()))?;
        let start = Instant::now();
        while file.try_lock().is_err() {
            if start.elapsed() > LOCK_WAIT {
                bail!("another hook keeps {} locked", path.display());
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        let mut saved = Vec::new();
        file.read_to_end(&mut saved)?;
        // To have forgotten costs only a repeated piece of news.
        let memory = serde_json::from_slice(&saved).unwrap_or_default();
        Ok(Self { file, saved, memory })
    }

    pub(super) fn save(mut self) -> Result<()> {
        let bytes = serde_json::to_vec(&self.memory)?;
        if bytes != self.saved {
            self.file.rewind()?;
            self.file.write_all(&bytes)?;
            self.file.set_len(bytes.len() as u64)?;
        }
        Ok(())
    }
}

fn remove_old(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let modified = entry.metadata().and_then(|file| file.modified());
        if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// A file of the agent's from `offset` on, up to [`MAX_READ_BYTES`].
pub(super) fn read_from(path: &str, offset: u64) -> io::Result<Vec<u8>> {
    // Opening a pipe would block.
    if !fs::metadata(path)?.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let mut file = File::open(path)?;
    file.seek(io::SeekFrom::Start(offset))?;
    let mut bytes = Vec::new();
    file.take(MAX_READ_BYTES).read_to_end(&mut bytes).map(|_| bytes)
}
