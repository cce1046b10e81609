//! The few things that are asked of git. None of them writes to the repository.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

fn output(dir: &Path, args: &[&str]) -> Option<String> {
    let mut git = Command::new("git");
    git.args(["-c", "core.fsmonitor=false", "--literal-pathspecs"]).args(args).current_dir(dir);
    let output = git.env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}

/// `None` outside a repository, and on no branch.
pub fn branch(dir: &Path) -> Option<String> {
    Some(output(dir, &["symbolic-ref", "--short", "--quiet", "HEAD"])?.trim().to_owned())
}

/// Each checkout of the repository, with its branch.
pub fn worktrees(dir: &Path) -> Option<Vec<(PathBuf, String)>> {
    let listing = output(dir, &["worktree", "list", "--porcelain"])?;
    let checkout = |block: &str| {
        let field = |name| block.lines().find_map(|line| line.strip_prefix(name));
        Some((
            field("worktree ")?.into(),
            field("branch refs/heads/").unwrap_or("no branch").to_owned(),
        ))
    };
    Some(listing.split("\n\n").filter_map(checkout).collect())
}

/// The files of the last commit that are gone, if `file` is not in that commit itself.
pub(crate) fn possible_old_names(file: &Path) -> Option<Vec<PathBuf>> {
    let dir = file.parent()?;
    if !output(dir, &["ls-tree", "HEAD", "--", file.file_name()?.to_str()?])?.is_empty() {
        return None;
    }
    let root = PathBuf::from(output(dir, &["rev-parse", "--show-toplevel"])?.trim_end());
    let gone = output(&root, &["diff-index", "-z", "--name-only", "--diff-filter=D", "HEAD"])?;
    Some(gone.split_terminator('\0').map(|name| root.join(name)).collect())
}
