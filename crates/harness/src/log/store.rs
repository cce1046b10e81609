//! Finding logs under `$DSH_HOME/sessions/<project>/<session>/`.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{Error, Header, Log, Surface};

/// DSH cuts a project folder's name to this, between its dashes.
const MAX_PROJECT_NAME: usize = 251;
use crate::SessionId;
use crate::event::Body;

pub struct Store {
    root: PathBuf,
}

/// A session, known by its header alone.
#[derive(Debug, Clone)]
pub struct Entry {
    pub path: PathBuf,
    pub header: Header,
    pub modified: SystemTime,
}

impl Entry {
    /// Reads only as far as the first.
    pub fn has_turns(&self) -> Result<bool, Error> {
        let mut log = Log::open(&self.path)?;
        while let Some(event) = log.next_event()? {
            if matches!(event.body, Body::TurnStart(_)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Store {
    pub fn in_home(dsh_home: &Path) -> Self {
        Self { root: dsh_home.join("sessions") }
    }

    /// The sessions started in `cwd`, children included, last written first.
    pub fn sessions_in(&self, cwd: &Path) -> Vec<Entry> {
        let folders = children(&self.root.join(project_folder(cwd)));
        // Two directories can share a folder: `a/b` and `a-b`.
        newest_first(
            folders
                .filter_map(|folder| entry(&folder))
                .filter(|entry| entry.header.cwd.as_deref() == Some(cwd)),
        )
    }

    /// The sessions of any directory whose id starts with `id`, with or without its `session-`.
    pub fn sessions_named(&self, id: &str) -> Vec<Entry> {
        let wanted = escape(id);
        let is_wanted = |folder: &PathBuf| {
            let name = folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
            name.starts_with(&wanted)
                || name.strip_prefix("session-").is_some_and(|rest| rest.starts_with(&wanted))
        };
        newest_first(
            children(&self.root)
                .flat_map(|project| children(&project))
                .filter(is_wanted)
                .filter_map(|folder| entry(&folder)),
        )
    }

    /// Removes a closed session whose log holds no turn. If that fails, an empty session stays.
    pub fn remove_if_unprompted(&self, id: &SessionId) {
        for entry in self.sessions_named(&id.0).iter().filter(|entry| entry.header.id == *id) {
            if let (Ok(false), Some(folder)) = (entry.has_turns(), entry.path.parent()) {
                let _ = fs::remove_dir_all(folder);
            }
        }
    }

    /// Of `entries`, last written first, the prompted session whose last event is the latest.
    /// If the last written log is unreadable that is an error: an older one would mislead.
    pub fn last_active(
        entries: impl IntoIterator<Item = Entry>,
    ) -> Result<Option<(Entry, Surface)>, Error> {
        let mut best: Option<(Entry, Surface)> = None;
        for entry in entries {
            let best_time = best.as_ref().map(|(_, surface)| surface.last_event_ms());
            // No event is newer than its file, so older files need not be read.
            if best_time.is_some_and(|time| {
                entry.modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
                    <= Duration::from_millis(time)
            }) {
                break;
            }
            match Log::open(&entry.path).and_then(Surface::of) {
                Ok(surface)
                    if surface.is_prompted()
                        && best_time.is_none_or(|time| surface.last_event_ms() > time) =>
                {
                    best = Some((entry, surface))
                }
                Err(error) if best.is_none() => return Err(error),
                _ => {}
            }
        }
        Ok(best)
    }
}

fn children(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn newest_first(entries: impl Iterator<Item = Entry>) -> Vec<Entry> {
    let mut entries: Vec<_> = entries.collect();
    entries.sort_by_cached_key(|entry| {
        Reverse((entry.modified, entry.header.created_at, entry.path.clone()))
    });
    entries
}

/// A migrated session keeps its older logs; the highest format is the live one.
fn entry(folder: &Path) -> Option<Entry> {
    let (_, path) = children(folder)
        .filter_map(|path| Some((format_of(path.file_name()?.to_str()?)?, path)))
        .max()?;
    let header = Log::open(&path).ok()?.header().clone();
    Some(Entry { modified: path.metadata().ok()?.modified().ok()?, path, header })
}

fn format_of(file_name: &str) -> Option<u32> {
    match file_name.strip_suffix(".zstd").unwrap_or(file_name).strip_suffix(".jsonl")? {
        "session" => Some(0),
        versioned => versioned.strip_prefix("session.v")?.parse().ok(),
    }
}

fn project_folder(cwd: &Path) -> String {
    let parts: Vec<_> = cwd
        .to_string_lossy()
        .split(['/', '\\', ':'])
        .filter(|part| !part.is_empty())
        .map(escape)
        .collect();
    let joined = parts.join("-");
    let name =
        Some(joined.trim_start_matches('-')).filter(|name| !name.is_empty()).unwrap_or("root");
    format!("--{}--", &name[..name.len().min(MAX_PROJECT_NAME)])
}

fn escape(text: &str) -> String {
    let unit = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() || b"._-".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("~{unit:04X}"),
    };
    text.encode_utf16().map(unit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_a_project_folder_as_dsh_does() {
        assert_eq!(
            project_folder(Path::new("/home/dev/my app/é~")),
            "--home-dev-my~0020app-~00E9~007E--"
        );
        assert_eq!(project_folder(Path::new("/")), "--root--");
    }
}
