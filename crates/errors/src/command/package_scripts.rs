//! What `npm test`, `pnpm -r build` and their kin run, from the `package.json` files.

use std::collections::HashMap;

use serde::Deserialize;

use super::call::Call;
use super::shell::{Scope, Walker};
use super::{Node, is_listed, programs, tools};
use crate::check::Ecosystem;
use crate::files::{is_within, parent};

const MANAGERS: &str = "npm pnpm yarn bun";
const MANIFEST: &str = "package.json";

#[derive(Default, Deserialize)]
struct Manifest {
    #[serde(default)]
    scripts: HashMap<String, String>,
}

/// A package manager's command line.
#[derive(Default)]
struct Request {
    /// The script's name, then its arguments.
    words: Vec<String>,
    /// Whether `run` came before them.
    is_explicit: bool,
    packages: Vec<String>,
    is_for_all_packages: bool,
}

fn read_request(call: &Call, scope: &mut Scope) -> Request {
    let is_npm = call.program() == "npm";
    let mut request = Request::default();
    let mut words = call.arguments().iter();
    while let Some(word) = words.next() {
        let (flag, attached) =
            word.split_once('=').map_or((&**word, None), |it| (it.0, Some(it.1)));
        let mut value =
            || attached.or_else(|| words.next().map(String::as_str)).unwrap_or_default();
        // npm takes its own flags anywhere, the others only before the script.
        let is_own = is_npm || request.words.is_empty();
        match flag {
            "--" => request.words.extend(words.by_ref().cloned()),
            _ if !is_own => request.words.push(word.clone()),
            "--prefix" | "-C" | "--dir" | "--cwd" => scope.change_directory(value()),
            "-w" if !is_npm => {}
            "-w" | "--workspace" | "--filter" | "-F" => request.packages.push(value().to_owned()),
            "workspace" if request.words.is_empty() => request.packages.push(value().to_owned()),
            "--workspaces" | "-ws" | "--ws" | "-r" | "--recursive" => {
                request.is_for_all_packages = true;
            }
            "run" | "run-script" if request.words.is_empty() => request.is_explicit = true,
            _ if flag.starts_with('-') => {}
            "t" if request.words.is_empty() => request.words.push("test".to_owned()),
            _ => request.words.push(word.clone()),
        }
    }
    request
}

fn scripts_in(directory: &str, scope: &Scope) -> HashMap<String, String> {
    let text = scope.tree.read(&scope.tree.join(directory, MANIFEST)).unwrap_or_default();
    serde_json::from_str::<Manifest>(&text).unwrap_or_default().scripts
}

/// The folders of the packages that the request is for, unless one of them cannot be found.
fn package_directories(request: &Request, name: &str, scope: &Scope) -> Option<Vec<String>> {
    let home = scope.tree.nearest_with(&scope.directory, &[MANIFEST]);
    let home = home.unwrap_or_else(|| scope.directory.clone());
    if !request.packages.is_empty() {
        let find = |package: &String| {
            let path = scope.path(package);
            let is_folder = scope.tree.exists(&scope.tree.join(&path, MANIFEST));
            is_folder.then_some(path).or_else(|| scope.tree.package_directory(MANIFEST, package))
        };
        return request.packages.iter().map(find).collect();
    }
    if !request.is_for_all_packages {
        return Some(vec![home]);
    }
    let manifests = scope.tree.find_by_suffix(MANIFEST);
    let directories = manifests.iter().map(|path| parent(path).to_owned());
    let is_member = |it: &String| *it != home && is_within(it, &home);
    let has_script = |it: &String| scripts_in(it, scope).contains_key(name);
    Some(directories.filter(is_member).filter(has_script).collect())
        .filter(|found: &Vec<String>| !found.is_empty())
}

impl Walker<'_> {
    /// `pnpm vitest` runs no script, and becomes the call `vitest`.
    pub(super) fn package_script(&mut self, call: &mut Call, scope: &mut Scope) -> Option<Node> {
        if !is_listed(MANAGERS, call.program()) {
            return None;
        }
        let mut inner = scope.clone();
        let request = read_request(call, &mut inner);
        let (name, arguments) = request.words.split_first()?;
        let directories = package_directories(&request, name, &inner)?;
        let has_script = directories.iter().all(|it| scripts_in(it, &inner).contains_key(name));

        let is_builtin = call.program() == "bun" && is_listed("test build", name);
        let is_script = request.is_explicit
            || is_listed("test start", name) && !is_builtin
            || has_script && call.program() != "npm" && !is_builtin;
        let is_program = name == "exec" || !has_script && tools::is_known_program(name);
        if is_program && call.program() != "npm" && directories.len() == 1 {
            if !request.packages.is_empty() {
                inner.directory.clone_from(&directories[0]);
            }
            call.words = request.words[usize::from(name == "exec")..].to_vec();
            *scope = inner;
            return None;
        }
        if !is_script {
            return None;
        }
        let mut nodes = Vec::new();
        for directory in directories {
            inner.directory = directory;
            nodes.push(self.one_script(call, name, arguments, &inner));
        }
        // npm goes on after a package has failed. The others stop, in an order of their own.
        Some(match nodes.len() {
            1 => nodes.remove(0),
            _ if call.program() == "npm" => Node::Pipe { nodes, pipefail: true },
            _ => Node::Unordered(nodes),
        })
    }

    fn one_script(&mut self, call: &Call, name: &str, arguments: &[String], scope: &Scope) -> Node {
        let mut check = programs::task(&format!("npm run {name}"), name, arguments, call, scope);
        check.ecosystem = Ecosystem::Node;
        let scripts = scripts_in(&scope.directory, scope);
        let Some(script) = scripts.get(name) else {
            return self.add_step(call, check, super::Role::Works, scope);
        };
        let mut inner = scope.child();
        inner.script_directory = Some(scope.directory.clone());
        inner.arguments = arguments.to_vec();
        let main = if arguments.is_empty() { script.clone() } else { format!("{script} \"$@\"") };
        let [before, after] = ["pre", "post"].map(|hook| scripts.get(&format!("{hook}{name}")));
        self.add_script(call, check, scope, |walker| {
            let parts = [before, Some(&main), after].into_iter().flatten();
            parts.fold(Node::Empty, |node, part| node.and(walker.script(part, &mut inner.clone())))
        })
    }
}
