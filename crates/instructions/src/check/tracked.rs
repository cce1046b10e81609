//! The paths in git's index. Git ignores no file that it tracks, so a fresh checkout has them all.

use std::collections::HashSet;
use std::path::Path;
use std::time::SystemTime;

use gix_hash::Kind;
use gix_index::State;

use crate::files::Files;
use crate::{git, paths};

/// Sorted.
#[derive(Default)]
pub(super) struct Tracked(Vec<Vec<u8>>);

impl Tracked {
    /// Empty if the index is missing or damaged.
    pub(super) fn read(files: &Files, root: &Path) -> Self {
        let folder = git::private_folder(files, root);
        let hash = hash_kind(files, root);
        let Some(index) = read_index(files, &folder.join("index"), hash) else {
            return Self::default();
        };
        let mut paths: Vec<_> = index.entries().iter().map(|it| it.path(&index).to_vec()).collect();
        // A split index holds only what has changed since its shared part was written.
        if let Some(link) = index.link()
            && let name = format!("sharedindex.{}", link.shared_index_checksum)
            && let Some(shared) = read_index(files, &folder.join(name), hash)
        {
            let mut deleted = HashSet::new();
            if let Some(bitmaps) = &link.bitmaps {
                bitmaps.delete.for_each_set_bit(|position| deleted.insert(position).then_some(()));
            }
            let kept = shared.entries().iter().enumerate().filter(|(at, _)| !deleted.contains(at));
            paths.extend(kept.map(|(_, entry)| entry.path(&shared).to_vec()));
            paths.sort_unstable();
        }
        Self(paths)
    }

    /// Whether this path from the root is tracked, or for a directory, anything in it.
    pub(super) fn holds(&self, relative: &Path, is_dir: bool) -> bool {
        let wanted = paths::slashed(relative) + if is_dir { "/" } else { "" };
        let wanted = wanted.as_bytes();
        let next = self.0.get(self.0.partition_point(|name| **name < *wanted));
        next.is_some_and(|name| if is_dir { name.starts_with(wanted) } else { **name == *wanted })
    }
}

fn hash_kind(files: &Files, root: &Path) -> Kind {
    let main = git::main_checkout(files, root).unwrap_or_else(|| root.to_owned());
    let config = files.content(&git::private_folder(files, &main).join("config"));
    match config.is_some_and(|config| config.text().contains("objectformat = sha256")) {
        true => Kind::Sha256,
        false => Kind::Sha1,
    }
}

fn read_index(files: &Files, path: &Path, hash: Kind) -> Option<State> {
    let bytes = files.read_config(path)?.ok()?;
    let options = gix_index::decode::Options { thread_limit: Some(1), ..Default::default() };
    Some(State::from_bytes(&bytes, SystemTime::UNIX_EPOCH.into(), hash, options).ok()?.0)
}
