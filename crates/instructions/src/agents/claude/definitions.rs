//! Claude Code's skills and subagents. Those that plugins bring are not looked at.

use std::path::{Path, PathBuf};

use super::Directories;
use super::document::Document;
use super::settings::Settings;
use crate::agents::definitions::{self, Refusal, Search, TopFiles};
use crate::codes::Reason;
use crate::front_matter::FrontMatter;
use crate::paths;
use crate::report::AgentReport;
use crate::start::Start;

const SKILLS: Search = Search {
    enters_hidden_folders: true,
    top_files: TopFiles::None,
    ..Search::skills(judge_skill)
};
const SUBAGENTS: Search =
    Search { enters_hidden_folders: true, ..Search::subagents(judge_subagent) };

pub(super) fn offer(
    start: Start,
    place: &Directories,
    settings: &Settings,
    report: &mut AgentReport,
) {
    if settings.is_bare {
        return;
    }
    let user = |name: &str| place.config_dir.join(name);
    for folder in project_folders(start, place, "agents").into_iter().chain([user("agents")]) {
        SUBAGENTS.run(start, &folder, report);
    }
    let reached = start.touched.iter().flat_map(|file| paths::leading_to(start.cwd, file));
    let on_demand = reached.map(|dir| dir.join(".claude/skills"));
    let project = project_folders(start, place, "skills");
    for folder in [user("skills")].into_iter().chain(project).chain(on_demand) {
        if settings.has_attachments {
            SKILLS.run(start, &folder, report);
        }
    }
}

/// From the start up to the git root, or short of the home directory. Then the added directories.
fn project_folders(start: Start, place: &Directories, name: &str) -> Vec<PathBuf> {
    let root = crate::git::root(start.files, start.cwd);
    let is_searched =
        |dir: &&Path| *dir != place.real_home && root.is_none_or(|root| dir.starts_with(root));
    let folder = |dir: &Path| dir.join(".claude").join(name);
    let mut folders: Vec<_> = start.cwd.ancestors().take_while(is_searched).map(folder).collect();
    // A worktree that has no such folder borrows its main checkout's.
    if place.main != place.project && !start.files.is_dir(&folder(&place.project)) {
        folders.push(folder(&place.main));
    }
    folders.extend(place.added.iter().map(|dir| folder(dir)));
    folders
}

/// A skill is listed by its folder's name whatever its front matter is like.
fn judge_skill(start: Start, path: &Path) -> Result<String, Refusal> {
    FrontMatter::of(start, path).repaired.iter().try_for_each(definitions::for_the_model)?;
    let has_paths =
        |front: &FrontMatter| front.yaml.as_ref().is_some_and(|it| it.contains("paths"));
    let content = start.files.content(path).filter(|_| has_paths(&FrontMatter::of(start, path)));
    let was_found_by_a_read = paths::parent(paths::owner(path)).starts_with(start.cwd);
    if let Some(document) = content.map(|content| Document::of(start, path, &content))
        && document.scope.is_some()
        && !was_found_by_a_read
        && !start.touched.iter().any(|file| document.applies_to(start.cwd, file))
    {
        let detail = "it has `paths`, so it is listed once a matching file is read";
        return Err(Refusal::meant(Reason::Deferred, detail));
    }
    Ok(definitions::folder_name(path))
}

fn judge_subagent(start: Start, path: &Path) -> Result<String, Refusal> {
    let front = FrontMatter::of(start, path);
    let keys = definitions::keys(&front, &front.repaired)?;
    let name = definitions::required(keys, "name")?;
    definitions::required(keys, "description")?;
    Ok(name)
}
