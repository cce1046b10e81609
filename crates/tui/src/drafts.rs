//! Unsent drafts on disk, saved while they are typed so that no kind of exit loses one.
//!
//! Each running copy has a file of its own and holds a lock on it. A file that can be locked was
//! left by a copy that has ended.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use dshlens_harness::protocol::Message;
use same_file::Handle;

use crate::store::{Record, Unreadable};

pub(crate) struct Drafts {
    folder: Option<PathBuf>,
    cwd: PathBuf,
    own: Option<LockedFile>,
    /// What `own` holds.
    saved: Message,
}

struct LockedFile {
    path: PathBuf,
    _lock: File,
}

impl Drafts {
    pub(crate) fn new(state_folder: Option<&Path>, cwd: &Path) -> Self {
        Self {
            folder: state_folder.map(|folder| folder.join("drafts")),
            cwd: cwd.to_owned(),
            own: None,
            saved: Message::default(),
        }
    }

    /// Takes over a draft that was left in this directory. Damaged files are renamed, and their new
    /// paths added to `damaged`.
    pub(crate) fn adopt(&mut self, damaged: &mut Vec<PathBuf>) -> Option<Message> {
        let paths = fs::read_dir(self.folder.as_ref()?).ok()?.flatten().map(|entry| entry.path());
        for path in paths.filter(|path| path.extension().is_some_and(|ending| ending == "json")) {
            let Some((file, bytes)) = lock_and_read(&path) else { continue };
            match Record::decode(&String::from_utf8_lossy(&bytes)) {
                Ok(record) if record.cwd == self.cwd.to_string_lossy() => {
                    self.saved = Message { text: record.text, images: record.images };
                    self.own = Some(LockedFile { path, _lock: file });
                    return Some(self.saved.clone());
                }
                Ok(_) | Err(Unreadable::Newer) => {}
                Err(Unreadable::Damaged) => {
                    let renamed = path.with_extension("damaged");
                    damaged.push(if fs::rename(&path, &renamed).is_ok() { renamed } else { path });
                }
            }
        }
        None
    }

    /// An empty draft removes the file.
    pub(crate) fn save(&mut self, draft: Message) -> io::Result<()> {
        if draft == self.saved {
            return Ok(());
        }
        if !draft.is_empty() {
            self.write(&draft)?;
        } else if let Some(own) = self.own.take() {
            fs::remove_file(own.path)?;
        }
        self.saved = draft;
        Ok(())
    }

    fn write(&mut self, draft: &Message) -> io::Result<()> {
        let folder =
            self.folder.as_ref().ok_or_else(|| io::Error::other("there is no home folder"))?;
        fs::create_dir_all(folder)?;
        let file = tempfile::Builder::new().prefix("draft-").tempfile_in(folder)?;
        // A file system without locks still keeps the draft.
        let _ = file.as_file().try_lock();
        file.as_file()
            .write_all(Record::encode(&self.cwd, &draft.text, &draft.images)?.as_bytes())?;
        let path = match &self.own {
            Some(own) => own.path.clone(),
            None => file.path().with_extension("json"),
        };
        self.own = Some(LockedFile { _lock: file.persist(&path)?, path });
        Ok(())
    }
}

fn lock_and_read(path: &Path) -> Option<(File, Vec<u8>)> {
    let mut file = File::open(path).ok()?;
    let is_held = matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock));
    // Its owner may have just replaced it, and let go of the old one.
    let opened = Handle::from_file(file.try_clone().ok()?).ok()?;
    if is_held || opened != Handle::from_path(path).ok()? {
        return None;
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).ok()?;
    Some((file, bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    const DRAFT_1: &str = include_str!("../tests/records/draft-1.json");
    const VERSION_2: &str = r#"{"version":2,"cwd":"/project","text":"from a later release"}"#;

    fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("drafts")).unwrap();
        for (name, text) in files {
            fs::write(folder.path().join("drafts").join(name), text).unwrap();
        }
        folder
    }

    fn adopted(folder: &Path, cwd: &str) -> Option<String> {
        Some(Drafts::new(Some(folder), Path::new(cwd)).adopt(&mut Vec::new())?.text)
    }

    #[test]
    fn a_draft_returns_only_in_its_directory_and_only_once_its_writer_has_ended() {
        let folder = folder_with(&[("draft-a.json", DRAFT_1), ("draft-b.json", VERSION_2)]);
        assert_eq!(adopted(folder.path(), "/other"), None);
        let mut first = Drafts::new(Some(folder.path()), Path::new("/project"));
        assert_eq!(first.adopt(&mut Vec::new()).unwrap().text, "kept");
        first.save(Message::of("kept, and more")).unwrap();
        assert_eq!(adopted(folder.path(), "/project"), None);
        drop(first);
        assert_eq!(adopted(folder.path(), "/project").unwrap(), "kept, and more");
        assert!(folder.path().join("drafts/draft-b.json").exists());
    }

    #[test]
    fn a_damaged_draft_is_named_once_and_kept() {
        let folder = folder_with(&[("draft-a.json", r#"{"version":1,"cwd":"/pro"#)]);
        let mut damaged = Vec::new();
        for _ in 0..2 {
            Drafts::new(Some(folder.path()), Path::new("/project")).adopt(&mut damaged);
        }
        assert_eq!(damaged, [folder.path().join("drafts/draft-a.damaged")]);
        assert!(damaged[0].exists());
    }
}
