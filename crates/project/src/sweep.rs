//! Keeps the folder of boards small.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::private;
use crate::store::{EXTENSION, root_of};

const MAX_BOARDS: usize = 500;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// How long a project may be missing along with the folder above it, as on a disk that is unplugged.
const GRACE: Duration = Duration::from_secs(30 * DAY.as_secs());

fn age_of(path: &Path) -> Option<Duration> {
    let modified = fs::metadata(path).and_then(|it| it.modified()).ok()?;
    Some(SystemTime::now().duration_since(modified).unwrap_or_default())
}

/// Runs when a board is new, and else once a day. What cannot be removed stays until next time.
pub(crate) fn forget_gone_projects(folder: &Path, has_new_board: bool) {
    let stamp = folder.join("swept");
    if !has_new_board && age_of(&stamp).is_some_and(|age| age < DAY) {
        return;
    }
    let _ =
        private::file().create(true).open(stamp).and_then(|it| it.set_modified(SystemTime::now()));
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let boards = paths.filter(|path| path.extension().is_some_and(|it| it == EXTENSION));
    let mut boards: Vec<(Duration, PathBuf)> =
        boards.filter_map(|it| Some((age_of(&it)?, it))).collect();
    boards.sort();
    let mut kept = 0;
    for (age, board) in boards {
        if kept == MAX_BOARDS || root_of(&board).is_some_and(|root| is_gone(&root, age)) {
            let _ = fs::remove_file(board);
        } else {
            kept += 1;
        }
    }
}

fn is_gone(root: &Path, unused_for: Duration) -> bool {
    let is_missing = fs::symlink_metadata(root).is_err_and(|it| it.kind() == ErrorKind::NotFound);
    is_missing && (root.parent().is_some_and(Path::exists) || unused_for > GRACE)
}
