//! DSH's skills. It has no files for subagents.

use std::path::Path;

use super::globals;
use crate::agents::definitions::{self, Refusal, Search, TopFiles};
use crate::front_matter::FrontMatter;
use crate::report::AgentReport;
use crate::start::Start;
use crate::{git, paths};

const SKILLS: Search = Search {
    enters_hidden_folders: true,
    top_files: TopFiles::AllMarkdown,
    ..Search::skills(judge)
};

pub(super) fn offer(start: Start, report: &mut AgentReport) {
    let root = git::root(start.files, start.cwd).unwrap_or(start.cwd);
    let homes = globals(start).map(|global| paths::parent(&global.path).to_owned());
    for folder in [root.join(".dsh"), root.join(".agents")].into_iter().chain(homes) {
        SKILLS.run(start, &folder.join("skills"), report);
    }
}

fn judge(start: Start, path: &Path) -> Result<String, Refusal> {
    let front = FrontMatter::of(start, path);
    let keys = definitions::keys(&front, &front.strict)?;
    let name = definitions::plain_name(definitions::required(keys, "name")?, &['-'])?;
    definitions::required(keys, "description")?;
    definitions::for_the_model(keys)?;
    Ok(name)
}
