//! One pass over Claude Code's files: each with its imports, depth first, and each at most once.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::document::{self, Document};
use super::markdown::{MAX_MENTIONS, Mention};
use super::rule_flaws;
use super::settings::Settings;
use crate::codes::{Code, Reason};
use crate::files::{Entry, MAX_READ_BYTES};
use crate::paths;
use crate::report::{AgentReport, Diagnostic, Import, Skipped, Source};
use crate::start::Start;
use crate::text;

const MAX_HOPS: usize = 4;
/// dshlens's own cap on the entries of one rules directory, which a link can make endless.
const MAX_RULE_ENTRIES: usize = 10_000;
/// dshlens's own caps on one pass, in which the caps on each file would multiply.
const MAX_PASS_IMPORTS: usize = 20_000;
const MAX_PASS_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    Managed,
    User,
    Project,
    AgentsMd,
    Memory,
}

pub(super) struct Loaded {
    pub(super) source: Source,
    /// What Claude Code calls it: for a linked rule, the target.
    pub(super) label: PathBuf,
    /// The label of the file that began its chain of imports.
    pub(super) head: PathBuf,
    pub(super) origin: Origin,
    pub(super) document: Rc<Document>,
}

impl Loaded {
    /// Keeps the whole lines before a byte offset of the document's text.
    pub(super) fn cut_at_line_before(&mut self, offset: usize) {
        let text = &self.document.text;
        let (kept, next) = text.as_bytes()[..text.len().min(offset + 1)]
            .iter()
            .rposition(|&byte| byte == b'\n')
            .map_or((offset, offset), |end| (end, end + 1));
        self.source = self.source.clone().cut_to(kept as u64, Some(self.document.line_at(next)));
    }
}

/// How a file was reached.
#[derive(Clone, Copy)]
struct Route<'a> {
    origin: Origin,
    reason: Reason,
    head: &'a Path,
    imports: &'a [Import],
}

pub(super) struct Loader<'a> {
    start: Start<'a>,
    settings: &'a Settings,
    allows_external: bool,
    /// Labels and real paths.
    seen: HashSet<PathBuf>,
    skipped: Vec<Skipped>,
    notes: Vec<Diagnostic>,
    imports_tried: usize,
    held_bytes: usize,
}

impl<'a> Loader<'a> {
    pub(super) fn new(start: Start<'a>, settings: &'a Settings, allows_external: bool) -> Self {
        Self {
            start,
            settings,
            allows_external,
            seen: HashSet::new(),
            skipped: Vec::new(),
            notes: Vec::new(),
            imports_tried: 0,
            held_bytes: 0,
        }
    }

    /// Reports the files that were skipped, and why.
    pub(super) fn explain(self, report: &mut AgentReport) {
        report.skipped.extend(self.skipped);
        let mut met: HashSet<_> = report.diagnostics.iter().cloned().collect();
        report.diagnostics.extend(self.notes.into_iter().filter(|note| met.insert(note.clone())));
        if self.imports_tried > MAX_PASS_IMPORTS {
            let limit = text::grouped(MAX_PASS_IMPORTS as u64);
            let message = format!("only the first {limit} imports in all were looked at");
            report.note(Diagnostic::new(Code::LimitReached, message));
        }
        if self.held_bytes > MAX_PASS_BYTES {
            let limit = MAX_PASS_BYTES >> 20;
            let message =
                format!("only the first {limit} MiB of files and patterns were looked at");
            report.note(Diagnostic::new(Code::LimitReached, message));
        }
    }

    /// A file that is looked for by name, followed by its imports.
    pub(super) fn file(&mut self, path: &Path, origin: Origin) -> Vec<Loaded> {
        let reason = match origin {
            Origin::Managed => Reason::Managed,
            Origin::User => Reason::Global,
            Origin::Project => Reason::Project,
            Origin::AgentsMd => Reason::Fallback,
            Origin::Memory => Reason::Memory,
        };
        let mut found = Vec::new();
        if !matches!(self.start.files.entry(path), Entry::Missing | Entry::Directory) {
            self.load(path, path, Route { origin, reason, head: path, imports: &[] }, &mut found);
        }
        found
    }

    /// Scope goes by each file's own front matter, so the imports of a scoped rule are among these.
    pub(super) fn unscoped_rules(&mut self, dir: &Path, origin: Origin) -> Vec<Loaded> {
        let mut rules = self.rules(dir, origin);
        let scoped: Vec<_> = rules.extract_if(.., |rule| rule.document.scope.is_some()).collect();
        for rule in scoped {
            let imports = rules.iter().filter_map(|it| Some((it, it.source.imported_by.last()?)));
            for (file, import) in imports.filter(|(_, import)| import.path == rule.source.path) {
                self.notes.push(rule_flaws::unscoped_import(self.start, import, &file.source.path));
            }
            self.defer(rule);
        }
        rules
    }

    pub(super) fn matching_rules(
        &mut self,
        dir: &Path,
        origin: Origin,
        base: &Path,
        file: &Path,
    ) -> Vec<Loaded> {
        let mut rules = self.rules(dir, origin);
        rules.retain(|rule| rule.document.applies_to(base, file));
        rules
    }

    /// The rules of a directory that is first entered on demand: unscoped, then matching.
    pub(super) fn all_rules(&mut self, dir: &Path, base: &Path, file: &Path) -> Vec<Loaded> {
        let (mut rules, scoped): (Vec<_>, Vec<_>) = self
            .rules(dir, Origin::Project)
            .into_iter()
            .partition(|rule| rule.document.scope.is_none());
        for rule in scoped {
            if rule.document.applies_to(base, file) { rules.push(rule) } else { self.defer(rule) }
        }
        rules
    }

    fn defer(&mut self, rule: Loaded) {
        self.skipped.push(Skipped {
            imported_by: rule.source.imported_by,
            patterns: rule.document.scope.iter().flat_map(|scope| scope.patterns.clone()).collect(),
            ..Skipped::new(
                &rule.source.path,
                Reason::Deferred,
                "it has `paths`, so it loads once a matching file is read",
            )
        });
    }

    fn rules(&mut self, top: &Path, origin: Origin) -> Vec<Loaded> {
        let files = self.start.files;
        let mut found = Vec::new();
        if !files.is_dir(top) {
            return found;
        }
        let mut walked = HashSet::new();
        // Each entry is a path, and whether a link above it has led out of bounds.
        let mut pending = vec![(top.to_owned(), false)];
        for _ in 0..MAX_RULE_ENTRIES {
            let Some((path, has_left)) = pending.pop() else { return found };
            let real = files.real(&path);
            let own_place = if path == top {
                path.clone()
            } else {
                files.real(paths::parent(&path)).join(path.file_name().unwrap_or_default())
            };
            let has_left = has_left || (real != own_place && self.is_external(&real, origin));
            let route = Route { origin, reason: Reason::Rule, head: &real, imports: &[] };
            if files.is_dir(&path) {
                match files.list(&path) {
                    Ok(entries) if walked.insert((real.clone(), has_left)) => {
                        pending.extend(
                            entries.iter().rev().map(|entry| (path.join(&entry.name), has_left)),
                        );
                    }
                    Ok(_) => {}
                    Err(fault) => self.skip(&path, route, Reason::Unreadable, fault.to_string()),
                }
            } else if !path.as_os_str().as_encoded_bytes().ends_with(b".md")
                || files.entry(&path) == Entry::Missing
            {
                continue;
            } else if has_left && files.is_file(&path) {
                self.skip(
                    &path,
                    route,
                    Reason::External,
                    "it is reached through a link that leads outside the starting directory",
                );
            } else {
                self.load(&path, &real, route, &mut found);
            }
        }
        self.note_limit(top, MAX_RULE_ENTRIES, "entries under");
        found
    }

    fn note_limit(&mut self, path: &Path, limit: usize, what: &str) {
        let limit = text::grouped(limit as u64);
        let name = self.start.name(path);
        let message = format!("only the first {limit} {what} {name} were looked at");
        self.notes.push(Diagnostic::new(Code::LimitReached, message).at(path, None));
    }

    fn is_external(&self, path: &Path, origin: Origin) -> bool {
        origin != Origin::User && !self.allows_external && !path.starts_with(self.start.cwd)
    }

    fn load(&mut self, path: &Path, label: &Path, route: Route, found: &mut Vec<Loaded>) {
        if self.held_bytes > MAX_PASS_BYTES {
            let detail = "dshlens had reached its cap, and did not look at it";
            return self.skip(path, route, Reason::Unconfirmed, detail);
        }
        let real = self.start.files.real(path);
        let (source, document) = match self.admit(path, label, &real, route) {
            Ok(admitted) => admitted,
            Err((reason, detail)) => return self.skip(path, route, reason, detail),
        };
        self.held_bytes += document.held_bytes();
        if route.reason == Reason::Rule {
            self.notes.extend(rule_flaws::notes(self.start, path, &document));
        }
        if document.mentions.len() == MAX_MENTIONS {
            self.note_limit(path, MAX_MENTIONS, "imports of");
        }
        let label = label.to_owned();
        let head = route.head.to_owned();
        found.push(Loaded {
            source,
            label,
            head,
            origin: route.origin,
            document: Rc::clone(&document),
        });
        for mention in document.mentions.iter().filter(|_| route.origin != Origin::Memory) {
            self.imports_tried += 1;
            if self.imports_tried > MAX_PASS_IMPORTS {
                break;
            }
            let imports =
                [route.imports, &[Import { path: path.to_owned(), line: mention.line }]].concat();
            self.import(
                mention,
                paths::parent(&real),
                Route { reason: Reason::Import, imports: &imports, ..route },
                found,
            );
        }
    }

    fn admit(
        &mut self,
        path: &Path,
        label: &Path,
        real: &Path,
        route: Route,
    ) -> Result<(Source, Rc<Document>), (Reason, String)> {
        let refuse = |reason, detail: &str| Err((reason, detail.to_owned()));
        let may_be_excluded = !matches!(route.origin, Origin::Managed | Origin::Memory);
        if may_be_excluded && (self.settings.excludes(path) || self.settings.excludes(label)) {
            return refuse(Reason::Excluded, "it matches claudeMdExcludes");
        }
        let is_denied = || [path, real].iter().any(|path| self.settings.denials.covers(path));
        if matches!(route.origin, Origin::Project | Origin::AgentsMd) && is_denied() {
            return refuse(Reason::Denied, "a Read rule in permissions.deny matches it");
        }
        if !document::has_known_extension(label) {
            return refuse(
                Reason::UnknownExtension,
                &format!(
                    "Claude Code does not take the extension of {} for text",
                    self.start.name(label)
                ),
            );
        }
        if self.seen.contains(label) || self.seen.contains(real) {
            return refuse(Reason::Duplicate, "the same file is loaded under another name");
        }
        self.seen.extend([label.to_owned(), real.to_owned()]);
        let content = match self.start.files.read(path) {
            None => return refuse(Reason::Missing, "there is no such file"),
            Some(Err(fault)) => return refuse(Reason::Unreadable, &fault.to_string()),
            Some(Ok(content)) if content.size > MAX_READ_BYTES => {
                return refuse(Reason::TooLarge, "Claude Code reads no file over 4 MiB");
            }
            Some(Ok(content)) => content,
        };
        let document = Document::of(self.start, path, &content);
        if text::js_trim(&document.text).is_empty() {
            return refuse(Reason::Blank, "it is blank, apart from any front matter and comments");
        }
        let source = Source {
            bytes: Some(text::js_trim(&document.text).len() as u64),
            imported_by: route.imports.to_vec(),
            ..Source::new(path, route.reason, self.describe(route, &document)).holding(&content)
        };
        Ok((source, document))
    }

    fn import(&mut self, mention: &Mention, base: &Path, route: Route, found: &mut Vec<Loaded>) {
        let files = self.start.files;
        let target = paths::expand(self.start.home(), base, &mention.path);
        let real = files.real(&target);
        let entry = files.entry(&target);
        let is_external = [&target, &real].iter().any(|path| self.is_external(path, route.origin));
        let meant = mention.meant.as_ref().map(|path| paths::expand(self.start.home(), base, path));
        if let Some(meant) = meant.filter(|meant| files.is_file(meant) && !files.is_file(&target)) {
            let detail = match mention.path.as_str() {
                "" => "it sees no path in text that starts this way".to_owned(),
                path => format!("it takes the path to be `{path}`"),
            };
            return self.skip(&meant, route, Reason::Punctuation, detail);
        }
        // `@someone` and `@scope/package` are tried too, but nobody meant them as imports.
        if matches!(entry, Entry::Missing | Entry::Directory) && !mention.looks_like_a_path() {
            return;
        }
        if mention.is_spoiled && files.is_file(&target) {
            self.skip(
                &target,
                route,
                Reason::Punctuation,
                "punctuation follows its name, which works only after `.md`",
            );
        } else if route.imports.iter().any(|import| files.real(&import.path) == real) {
            let importer = route.imports.last().map_or(target.as_path(), |import| &import.path);
            let message = format!(
                "{} imports {}, which leads back to it; each loads once",
                self.start.name(importer),
                self.start.name(&target)
            );
            self.notes
                .push(Diagnostic::new(Code::ImportCycle, message).at(importer, Some(mention.line)));
        } else if entry == Entry::Missing
            && (target.starts_with(&self.start.workspace.names.root) || !is_external)
        {
            self.skip(&target, route, Reason::Missing, "there is no such file");
        } else if entry == Entry::Directory {
            self.skip(
                &target,
                route,
                Reason::Missing,
                "it is a directory, and only files can be imported",
            );
        } else if is_external {
            self.skip(&target, route, Reason::External, "it is outside the starting directory");
        } else if route.imports.len() > MAX_HOPS {
            self.skip(
                &target,
                route,
                Reason::TooDeep,
                format!("Claude Code follows imports for {MAX_HOPS} hops only"),
            );
        } else {
            self.load(&target, &target, route, found);
        }
    }

    fn describe(&self, route: Route, document: &Document) -> String {
        match (route.reason, route.imports.last()) {
            (_, Some(import)) => return format!("{} imports it", self.start.name(&import.path)),
            (Reason::Managed, _) => "it is managed policy",
            (Reason::Global, _) => "it is Claude Code's user file",
            (Reason::Rule, _) if document.scope.is_some() => {
                "it is a rule whose `paths` match the file read"
            }
            (Reason::Rule, _) => "it is a rule without `paths`",
            (Reason::Memory, _) => "it is the project's auto memory",
            (Reason::Fallback, _) if self.settings.mode == super::Mode::Both => {
                "the instructionFiles setting asks for AGENTS.md too"
            }
            (Reason::Fallback, _) => {
                "Claude Code falls back to AGENTS.md when it finds no CLAUDE file"
            }
            _ if self.start.cwd.starts_with(paths::owner(route.head)) => {
                "Claude Code takes its files from the start and every directory above"
            }
            _ => "Claude Code adds the directories that lead to a file when it reads that file",
        }
        .to_owned()
    }

    fn skip(&mut self, path: &Path, route: Route, reason: Reason, detail: impl Into<String>) {
        self.skipped.push(Skipped {
            imported_by: route.imports.to_vec(),
            ..Skipped::new(path, reason, detail)
        });
    }
}
