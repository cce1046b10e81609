//! The files of agents that cannot be run against a scripted model, and so are not predicted.

use std::path::Path;

use crate::codes::Code;
use crate::report::Diagnostic;
use crate::start::Start;

const FILES: [(&str, &str); 13] = [
    (".amazonq/rules", "Amazon Q"),
    (".clinerules", "Cline"),
    (".continue/rules", "Continue"),
    (".cursor/rules", "Cursor"),
    (".cursorrules", "Cursor"),
    (".goosehints", "Goose"),
    (".junie/guidelines.md", "Junie"),
    (".kiro/steering", "Kiro"),
    (".roo/rules", "Roo Code"),
    (".windsurf/rules", "Windsurf"),
    (".windsurfrules", "Windsurf"),
    ("QWEN.md", "Qwen Code"),
    ("WARP.md", "Warp"),
];

/// A note for each one at the repository's root.
pub(crate) fn notes(start: Start) -> Vec<Diagnostic> {
    let root = &start.workspace.names.root;
    let present = FILES.iter().filter(|(name, _)| start.files.exists(&root.join(name)));
    let note = |(name, agent): &(&str, &str)| {
        Diagnostic::new(Code::NotModelled, sentence(name, agent)).at(&root.join(name), None)
    };
    present.map(note).collect()
}

pub(crate) fn note_on(path: &Path) -> Option<String> {
    let holds = |name: &str| path.ancestors().any(|above| above.ends_with(name));
    FILES.iter().find(|(name, _)| holds(name)).map(|(name, agent)| sentence(name, agent))
}

fn sentence(name: &str, agent: &str) -> String {
    format!("{name} is for {agent}, which dshlens does not model")
}
