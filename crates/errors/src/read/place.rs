//! Finds the programs and the file that a finding belongs to.

use std::collections::HashMap;

use super::attribution;
use super::origin::Origin;
use super::paths::Paths;
use super::progress::Progress;
use super::run::MAX_REMEMBERED;
use super::sightings::Shown;
use crate::card::Location;
use crate::card_id::CardId;
use crate::command::tool_named;
use crate::finding::Finding;
use crate::fingerprint;

pub(super) struct Place {
    /// The steps that may have shown it, the likeliest first.
    pub(super) suspects: Vec<usize>,
    /// The folder that its paths start from.
    pub(super) folder: String,
    /// Relative to the project's root.
    pub(super) file: Option<String>,
}

#[derive(Default)]
pub(super) struct Placer {
    pub(super) paths: Paths,
    /// How often each fault with an ambiguous path has come.
    turns: HashMap<CardId, usize>,
    /// The folder of the package that each prefix of the output names, if it names one.
    packages: HashMap<String, Option<String>>,
}

impl Placer {
    pub(super) fn start_round(&mut self) {
        self.turns.clear();
    }

    /// If the project has the file, the finding's location becomes relative to its root.
    pub(super) fn place(
        &mut self,
        finding: &mut Finding,
        shown: &Shown,
        origin: &Origin,
        progress: &Progress,
    ) -> Place {
        let is_in_project = origin.tree.root().is_some();
        if origin.command.is_empty() && !is_in_project {
            let file = finding.location.as_ref().map(|location| location.file.clone());
            return Place { suspects: Vec::new(), folder: String::new(), file };
        }
        let report = shown.text.text();
        let mut suspects = match shown.step {
            Some((step, _)) => vec![step],
            None => attribution::suspects(finding, report, origin),
        };
        let hint = self.hinted_folder(shown.service, &mut suspects, origin, progress);
        let folder_of = |step: Option<usize>| match (&hint, step) {
            (Some(hint), _) => hint.as_str(),
            (None, Some(step)) => &origin.step(step).directory,
            (None, None) => origin.folder(),
        };
        let mut file = None;
        if let Some(location) = &finding.location {
            let mut found: Vec<(String, Option<usize>)> = Vec::new();
            for step in
                suspects.iter().copied().map(Some).chain(suspects.is_empty().then_some(None))
            {
                let files = self.paths.candidates(&location.file, folder_of(step), origin);
                found.extend(files.into_iter().map(|file| (file, step)));
            }
            let mut files: Vec<&str> = found.iter().map(|it| it.0.as_str()).collect();
            files.dedup();
            file = self.choose(&files, finding, location, report, origin);
            suspects.retain(|&step| {
                found.iter().any(|it| Some(&it.0) == file.as_ref() && it.1 == Some(step))
            });
        }
        attribution::narrow(&mut suspects, file.as_deref(), progress, origin);
        if let Some((location, file)) = finding.location.as_mut().zip(file.as_ref())
            && origin.tree.exists(file)
        {
            location.file.clone_from(file);
        }
        Place { folder: folder_of(suspects.first().copied()).to_owned(), suspects, file }
    }

    /// Of the files that a path may mean, the one that bears the report out.
    fn choose(
        &mut self,
        files: &[&str],
        finding: &Finding,
        location: &Location,
        report: &str,
        origin: &Origin,
    ) -> Option<String> {
        if let [only] = files {
            return Some((*only).to_owned());
        }
        let fits: Vec<u8> =
            files.iter().map(|it| self.paths.fit(it, location, report, origin)).collect();
        let best = fits.iter().max();
        let fitting: Vec<_> = files.iter().zip(&fits).filter(|it| Some(it.1) == best).collect();
        // Packages that have the same fault report it in turn.
        let key = fingerprint::of_words([finding.root.headline(), &location.to_string()]);
        let turn = self.turns.get(&key).copied().unwrap_or(0);
        if self.turns.len() < MAX_REMEMBERED {
            self.turns.insert(key, turn + 1);
        }
        fitting.get(turn.checked_rem(fitting.len())?).map(|it| (*it.0).to_owned())
    }

    /// Leaves the suspects that work where the output says it comes from. Returns that folder if
    /// the command does not tell it.
    fn hinted_folder(
        &mut self,
        service: &str,
        suspects: &mut Vec<usize>,
        origin: &Origin,
        progress: &Progress,
    ) -> Option<String> {
        let folder = self.package_of(service, origin).or(progress.folder().map(String::from))?;
        let works_there = |step: &usize| origin.step(*step).directory == folder;
        if suspects.iter().any(works_there) {
            suspects.retain(works_there);
            return None;
        }
        let runs_others = |step: &usize| {
            let tool = &origin.step(*step).check.tool;
            tool_named(tool).is_none() || tool.starts_with("cmake")
        };
        suspects.iter().all(runs_others).then_some(folder)
    }

    /// pnpm starts each line with the package's folder, and Turbo with its name.
    fn package_of(&mut self, service: &str, origin: &Origin) -> Option<String> {
        let tree = &origin.tree;
        let name = service
            .split([' ', ':'])
            .next()
            .filter(|it| !it.is_empty() && tree.root().is_some())?;
        if self.packages.len() == MAX_REMEMBERED {
            self.packages.clear();
        }
        let find = || {
            let folder = tree.join(origin.folder(), name);
            let is_package = tree.exists(&tree.join(&folder, "package.json"));
            is_package.then_some(folder).or_else(|| tree.package_directory("package.json", name))
        };
        self.packages.entry(name.to_owned()).or_insert_with(find).clone()
    }
}
