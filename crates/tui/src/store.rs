//! What dshlens itself keeps between runs: the prompt history and the preferences.
//!
//! Every record carries its version, and one from a newer release is left as it is.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use dshlens_harness::protocol::Image;
use dshlens_project::private;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
const PREFERENCES: &str = "preferences.json";
const HISTORY: &str = "history.jsonl";
const DAMAGED_HISTORY: &str = "history.damaged";
/// Only the end of the history is read. At twice this size the file is cut back to it.
const HISTORY_WINDOW_BYTES: u64 = 1024 * 1024;
const MAX_REMEMBERED_BYTES: usize = 64 * 1024;

pub(crate) struct Store {
    folder: Option<PathBuf>,
}

/// An earlier prompt, or a draft.
#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    version: u32,
    pub(crate) cwd: String,
    pub(crate) text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) images: Vec<Image>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Preferences {
    version: u32,
    pub(crate) theme: Option<String>,
    /// Whether reasoning is printed in full.
    #[serde(default)]
    pub(crate) thinking: bool,
}

pub(crate) struct History {
    /// Those of other directories first, and each part oldest first.
    pub(crate) prompts: Vec<String>,
    /// What to tell the user of lines that could not be read.
    pub(crate) damage: Option<String>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Unreadable {
    Newer,
    Damaged,
}

fn decode<T: DeserializeOwned>(json: &str) -> Result<T, Unreadable> {
    /// All that can be known of a later release's record.
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    let json = json.trim_start_matches('\u{feff}');
    match serde_json::from_str(json) {
        Ok(Versioned { version }) if version > VERSION.into() => Err(Unreadable::Newer),
        _ => serde_json::from_str(json).map_err(|_| Unreadable::Damaged),
    }
}

impl Record {
    pub(crate) fn encode(cwd: &Path, text: &str, images: &[Image]) -> io::Result<String> {
        let record = Self {
            version: VERSION,
            cwd: cwd.to_string_lossy().into(),
            text: text.to_owned(),
            images: images.to_vec(),
        };
        Ok(serde_json::to_string(&record)? + "\n")
    }

    pub(crate) fn decode(json: &str) -> Result<Self, Unreadable> {
        decode(json)
    }
}

impl Store {
    pub(crate) fn new(folder: Option<PathBuf>) -> Self {
        Self { folder }
    }

    pub(crate) fn add_to_history(&self, cwd: &Path, text: &str) -> io::Result<()> {
        if text.len() > MAX_REMEMBERED_BYTES {
            return Ok(());
        }
        fs::create_dir_all(self.folder()?)?;
        let _lock = self.lock();
        let mut file = self.open_to_append(HISTORY)?;
        // A write that was cut short must not take the next record with it.
        let mut last = [b'\n'];
        let _ = file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last));
        let separator = if last == [b'\n'] { "" } else { "\n" };
        file.write_all(format!("{separator}{}", Record::encode(cwd, text, &[])?).as_bytes())?;
        if file.metadata()?.len() > 2 * HISTORY_WINDOW_BYTES {
            self.replace(HISTORY, &self.history_window()?)?;
        }
        Ok(())
    }

    /// Moves damaged lines to a file of their own, so that they are reported once.
    pub(crate) fn history(&self, cwd: &Path) -> History {
        let _lock = self.lock();
        let window = self.history_window().unwrap_or_default();
        let mut records = Vec::new();
        let mut sound = String::new();
        let mut damaged = String::new();
        for line in window.lines().filter(|line| !line.trim().is_empty()) {
            let record = Record::decode(line);
            let is_damaged = matches!(record, Err(Unreadable::Damaged));
            (if is_damaged { &mut damaged } else { &mut sound }).extend([line, "\n"]);
            records.extend(record.ok());
        }
        records.sort_by_key(|record| Path::new(&record.cwd) == cwd);
        let damage = (!damaged.is_empty()).then(|| {
            let lines = crate::format::count(damaged.lines().count(), "damaged line");
            match self.set_aside(&damaged, &sound) {
                Ok(path) => format!("Moved {lines} of the prompt history to {}.", path.display()),
                Err(_) => format!("Skipped {lines} of the prompt history."),
            }
        });
        History { prompts: records.into_iter().map(|record| record.text).collect(), damage }
    }

    fn set_aside(&self, damaged: &str, sound: &str) -> io::Result<PathBuf> {
        self.open_to_append(DAMAGED_HISTORY)?.write_all(damaged.as_bytes())?;
        self.replace(HISTORY, sound)?;
        Ok(self.folder()?.join(DAMAGED_HISTORY))
    }

    /// The whole lines at the history's end.
    fn history_window(&self) -> io::Result<String> {
        let mut file = File::open(self.folder()?.join(HISTORY))?;
        let start = file.metadata()?.len().saturating_sub(HISTORY_WINDOW_BYTES);
        file.seek(SeekFrom::Start(start))?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        let whole = if start == 0 { &text } else { text.split_once('\n').unwrap_or_default().1 };
        Ok(whole.to_owned())
    }

    /// The defaults if there is no file.
    pub(crate) fn preferences(&self) -> Result<Preferences, Unreadable> {
        match self.folder().and_then(|folder| fs::read(folder.join(PREFERENCES))) {
            Ok(bytes) => decode(&String::from_utf8_lossy(&bytes)),
            Err(_) => Ok(Preferences::default()),
        }
    }

    pub(crate) fn change_preferences(
        &self,
        change: impl FnOnce(&mut Preferences),
    ) -> io::Result<()> {
        let mut preferences = match self.preferences() {
            Err(Unreadable::Newer) => {
                return Err(io::Error::other(format!("{PREFERENCES} is from a newer dshlens")));
            }
            other => other.unwrap_or_default(),
        };
        preferences.version = VERSION;
        change(&mut preferences);
        fs::create_dir_all(self.folder()?)?;
        self.replace(PREFERENCES, &serde_json::to_string(&preferences)?)
    }

    fn open_to_append(&self, name: &str) -> io::Result<File> {
        let path = self.folder()?.join(name);
        private::file().read(true).append(true).create(true).open(path)
    }

    fn replace(&self, name: &str, text: &str) -> io::Result<()> {
        let file = tempfile::NamedTempFile::new_in(self.folder()?)?;
        file.as_file().write_all(text.as_bytes())?;
        file.persist(self.folder()?.join(name)).map(drop).map_err(io::Error::from)
    }

    /// Keeps another copy from appending to a history that is being replaced.
    fn lock(&self) -> Option<File> {
        File::open(self.folder().ok()?).ok().filter(|folder| folder.lock().is_ok())
    }

    fn folder(&self) -> io::Result<&Path> {
        self.folder.as_deref().ok_or_else(|| io::Error::other("there is no home folder"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HISTORY_1: &str = include_str!("../tests/records/history-1.jsonl");
    const PREFERENCES_1: &str = include_str!("../tests/records/preferences-1.json");
    const VERSION_2: &str = r#"{"version":2,"cwd":"/project","text":"from a later release"}"#;

    #[test]
    fn history_survives_a_torn_write_and_a_newer_record() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("history.jsonl");
        let resaved = HISTORY_1.replace('\n', "\r\n");
        fs::write(&path, format!("\u{feff}{resaved}{VERSION_2}\n{{\"version\":1,\"cw")).unwrap();
        let store = Store::new(Some(folder.path().into()));
        store.add_to_history(Path::new("/project"), "two\nlines").unwrap();
        store.add_to_history(Path::new("/other"), "elsewhere").unwrap();
        let history = store.history(Path::new("/project"));
        assert_eq!(history.prompts, ["你好", "elsewhere", "kept", "two\nlines"]);
        assert!(history.damage.unwrap().starts_with("Moved 1 damaged line of"));
        assert_eq!(store.history(Path::new("/project")).damage, None);
        assert!(fs::read_to_string(path).unwrap().contains(VERSION_2));
    }

    #[test]
    fn newer_preferences_are_not_overwritten() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(PREFERENCES);
        let store = Store::new(Some(folder.path().into()));
        fs::write(&path, PREFERENCES_1).unwrap();
        assert_eq!(store.preferences().unwrap().theme.as_deref(), Some("light"));
        let newer = r#"{"version":2,"theme":{"name":"light"}}"#;
        fs::write(&path, newer).unwrap();
        assert!(store.change_preferences(|saved| saved.thinking = true).is_err());
        assert_eq!(fs::read_to_string(path).unwrap(), newer);
    }

    #[test]
    fn the_history_stays_bounded_and_keeps_its_newest_prompts() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(Some(folder.path().into()));
        let prompt = |number: usize| format!("{number} {}", "x".repeat(50_000));
        (0..100).for_each(|number| store.add_to_history(Path::new("/"), &prompt(number)).unwrap());
        assert!(folder.path().join(HISTORY).metadata().unwrap().len() <= 2 * HISTORY_WINDOW_BYTES);
        let history = store.history(Path::new("/"));
        assert_eq!(history.prompts, (80..100).map(prompt).collect::<Vec<_>>());
        assert_eq!(history.damage, None);
    }
}
