//! A change to one file that mends a finding. Making it is the caller's business.

use std::path::{Path, PathBuf};

use crate::files::Entry;
use crate::start::Start;

/// What a file is to become.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repair {
    /// The file as it is now. `None` for a new one.
    pub old_path: Option<PathBuf>,
    /// Its text now.
    pub old_text: String,
    /// Where it is to be. Unless that is `old_path`, nothing is there now.
    pub new_path: PathBuf,
    /// Its text to be.
    pub new_text: String,
}

impl Repair {
    /// `None` if something is there already.
    pub(crate) fn create(start: Start, path: &Path, text: &str) -> Option<Self> {
        (start.files.entry(path) == Entry::Missing).then(|| Self {
            old_path: None,
            old_text: String::new(),
            new_path: path.to_owned(),
            new_text: text.to_owned(),
        })
    }

    /// `change` sees the text without a BOM and with plain line ends. Both are put back.
    /// `None` for a link, whose target other agents read too, and for a file that is not UTF-8.
    pub(crate) fn edit(
        start: Start,
        path: &Path,
        change: &dyn Fn(&str) -> Option<String>,
    ) -> Option<Self> {
        let content = start.files.content(path).filter(|_| start.files.real(path) == path)?;
        let is_whole = content.bytes.len() as u64 == content.size;
        let old_text = str::from_utf8(&content.bytes).ok().filter(|_| is_whole)?;
        let plain = old_text.trim_start_matches('\u{FEFF}');
        let bom = &old_text[..old_text.len() - plain.len()];
        let has_crlf = plain.contains("\r\n");
        let changed = change(&plain.replace("\r\n", "\n"))?;
        Some(Self {
            old_path: Some(path.to_owned()),
            old_text: old_text.to_owned(),
            new_path: path.to_owned(),
            new_text: bom.to_owned()
                + &if has_crlf { changed.replace('\n', "\r\n") } else { changed },
        })
    }

    pub(crate) fn rename(start: Start, from: &Path, to: &Path) -> Option<Self> {
        let free = Self::create(start, to, "")?;
        let same = Self::edit(start, from, &|text| Some(text.to_owned()))?;
        Some(Self { new_path: free.new_path, new_text: same.old_text.clone(), ..same })
    }
}
