//! Which files and packages a known tool checks, by its own conventions.

use super::arguments::Arguments;
use super::shell::Scope;
use super::tools::Tool;
use super::{filters, is_listed};
use crate::check::{Check, Purpose};
use crate::files::{Tree, file_name, parent};

/// Widens a build to the code of its tests.
pub(crate) const WITH_TESTS: &str = "with tests";

/// The folder of the package of `tool` that holds `path`.
pub(crate) fn home_of(tool: &Tool, path: &str, tree: &Tree) -> Option<String> {
    if tool.manifests.is_empty() {
        return Some(String::new());
    }
    tree.nearest_with(path, tool.manifests)
}

pub(super) fn read(tool: &Tool, arguments: &Arguments, scope: &Scope, check: &mut Check) {
    let mut scope = scope.clone();
    let directory_flags = match tool.name {
        "vitest" | "jest" => "-r --root --rootDir",
        "gradle test" | "gradle assemble" => "-p --project-dir",
        _ => "-C --build --test-dir -S",
    };
    if let Some(directory) = arguments.values(directory_flags).find(|it| !it.is_empty()) {
        scope.change_directory(directory);
    }
    if let Some(manifest) = arguments.values("--manifest-path -f --file").next() {
        let is_file = manifest.ends_with(".toml") || manifest.ends_with(".xml");
        scope.change_directory(if is_file { parent(manifest) } else { manifest });
    }
    check.home = home_of(tool, &scope.directory, scope.tree).unwrap_or(scope.directory.clone());
    check.spans_packages = tool.manifests.is_empty();
    check.targets = arguments.operands.iter().map(|operand| scope.path(operand)).collect();
    match tool.name.split(' ').next().unwrap_or_default() {
        "pytest" => pytest(&scope, check),
        "unittest" => unittest(arguments, &scope, check),
        "mypy" => {
            let modules = arguments.values("-p --package -m --module");
            check.targets.extend(modules.map(|module| python_target(module, &scope)));
        }
        "tsc" => tsc(arguments, &scope, check),
        "jest" | "vitest" => test_patterns(arguments, &scope, check),
        "cargo" => cargo(tool, arguments, &scope, check),
        "go" => go(arguments, &scope, check),
        "mvn" | "gradle" => java_build(arguments, &scope, check),
        "cc" => cc(arguments, check),
        "cmake" | "ctest" => check.stops_early |= tool.purpose == Purpose::Build,
        _ => {}
    }
    if check.targets.is_empty() {
        check.targets.push(scope.directory.clone());
    } else if tool.manifests == ["package.json"] {
        // A file that is named is checked, whichever package it is in.
        check.spans_packages = true;
    }
    let formats = is_listed("black prettier", tool.name) || tool.name.ends_with(" fmt");
    if (formats || tool.name == "ruff format") && !arguments.has("--check -c -l --diff") {
        check.purpose = Purpose::Chore;
    }
}

/// With no path, pytest runs its `testpaths`.
fn pytest(scope: &Scope, check: &mut Check) {
    if !check.targets.is_empty() {
        return;
    }
    let setting = regex!(r"(?m)^testpaths *= *(\[[^\]]*\]|.*(?:\n[ \t]+.+)*)");
    for name in ["pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"] {
        let text = scope.tree.read(&scope.path(name)).filter(|it| it.contains("testpaths"));
        if let Some(found) = text.as_deref().and_then(|text| setting.captures(text)) {
            let paths = found[1].split(|c: char| c.is_whitespace() || "[],\"'".contains(c));
            check.targets = paths.filter(|it| !it.is_empty()).map(|it| scope.path(it)).collect();
            return;
        }
    }
}

fn unittest(arguments: &Arguments, scope: &Scope, check: &mut Check) {
    check.targets = match &arguments.operands[..] {
        [] | ["discover", ..] => {
            let start = arguments.values("-s --start-directory").next();
            let start = start.or(arguments.operands.get(1).copied());
            start.map(|start| scope.path(start)).into_iter().collect()
        }
        names => names.iter().map(|name| python_target(name, scope)).collect(),
    };
}

/// `tests.test_cart.Cart.test_total` as `tests/test_cart.py::Cart::test_total`.
fn python_target(name: &str, scope: &Scope) -> String {
    if name.ends_with(".py") {
        return scope.path(name);
    }
    let parts: Vec<&str> = name.split('.').collect();
    for length in (1..=parts.len()).rev() {
        let file = scope.path(&format!("{}.py", parts[..length].join("/")));
        if scope.tree.exists(&file) {
            return [&[file.as_str()], &parts[length..]].concat().join("::");
        }
    }
    scope.path(&parts.join("/"))
}

fn tsc(arguments: &Arguments, scope: &Scope, check: &mut Check) {
    let builds = arguments.has("-b --build");
    let project = arguments.values("-p --project").next();
    let project = project.or(arguments.operands.first().copied().filter(|_| builds));
    if project.is_none() && !check.targets.is_empty() {
        // Files that are named are checked without the project's options.
        check.narrowing.push("no tsconfig".to_owned());
        check.home =
            scope.tree.nearest_with(&check.targets[0], &["tsconfig.json"]).unwrap_or_default();
        return;
    }
    let mut config = project.map_or(check.home.clone(), |project| scope.path(project));
    if !config.ends_with(".json") {
        config = scope.tree.join(&config, "tsconfig.json");
    }
    check.home = parent(&config).to_owned();
    check.targets = vec![check.home.clone()];
    let text = scope.tree.read(&config).unwrap_or_default();
    let has_no_files =
        regex!(r#""files" *: *\[[ \r\n]*\]"#).is_match(&text) && !text.contains("\"include\"");
    let name = file_name(&config);
    if builds {
        check.spans_packages = text.contains("\"references\"");
        let references = regex!(r#""path" *: *"(?:\./)?(tsconfig[^"/]*\.json)""#);
        check.widening.extend(references.captures_iter(&text).map(|found| found[1].to_owned()));
    } else if has_no_files {
        // A configuration that only refers to others checks nothing without `-b`.
        check.purpose = Purpose::Chore;
        check.arguments.push(config.clone());
    }
    if name != "tsconfig.json" {
        check.narrowing.push(name.to_owned());
        check.widening.extend((!name.contains("build")).then(|| name.to_owned()));
    }
}

/// Jest and Vitest run the files whose path contains an operand.
fn test_patterns(arguments: &Arguments, scope: &Scope, check: &mut Check) {
    let mut operands = &arguments.operands[..];
    if let [verb, rest @ ..] = operands
        && check.tool == "vitest"
        && is_listed("run watch list bench related", verb)
    {
        operands = rest;
        if !is_listed("run watch", verb) {
            check.purpose = Purpose::Chore;
            check.arguments.push((*verb).to_owned());
        }
    }
    let flagged = arguments.values("--testPathPattern --testPathPatterns --dir");
    check.targets.clear();
    for pattern in operands.iter().copied().chain(flagged) {
        let path = scope.path(pattern);
        if scope.tree.exists(&path) {
            check.targets.push(path);
        } else {
            let glob = format!("**/*{}*", pattern.trim_start_matches("./"));
            check.targets.extend([scope.path(&glob), scope.path(&format!("{glob}/**"))]);
        }
    }
    if check.targets.is_empty() && check.tool == "jest" {
        check.targets.push(check.home.clone());
    }
}

fn cargo(tool: &Tool, arguments: &Arguments, scope: &Scope, check: &mut Check) {
    let manifest_in = |folder: &str| scope.tree.read(&scope.tree.join(folder, "Cargo.toml"));
    let find = |name: &str| {
        let found = scope.tree.package_directory("Cargo.toml", name);
        found.unwrap_or_else(|| scope.tree.join(&check.home, name))
    };
    let packages: Vec<String> = arguments.values("-p --package").map(find).collect();
    if arguments.has("--workspace --all") {
        let is_root =
            |folder: &&str| manifest_in(folder).is_some_and(|it| it.contains("[workspace"));
        let root = crate::files::ancestors(&check.home).find(is_root).map(String::from);
        check.home = root.unwrap_or(check.home.clone());
    }
    let manifest = manifest_in(&check.home).unwrap_or_default();
    let is_virtual = !manifest.contains("[package]") && !manifest.contains("default-members");
    let is_whole = is_virtual || arguments.has("--workspace --all");
    check.spans_packages = is_whole && manifest.contains("members") || packages.len() > 1;
    if let [only] = &packages[..] {
        check.home.clone_from(only);
        check.spans_packages = false;
    }
    check.targets = if packages.is_empty() { vec![check.home.clone()] } else { packages };

    if tool.purpose == Purpose::Program {
        check.arguments.splice(0..0, arguments.operands.iter().map(|it| (*it).to_owned()));
    }
    if tool.purpose == Purpose::Tests {
        check.stops_early = !arguments.has("--no-fail-fast");
        for name in &arguments.operands {
            if arguments.has("--exact") {
                check.filters.push(filters::exact(name));
            } else {
                check.filters.extend(filters::read(name, tool.filter_syntax));
            }
        }
    }
    if tool.purpose == Purpose::Tests || arguments.has("--all-targets --tests") {
        check.widening.push(WITH_TESTS.to_owned());
    }
    if arguments.has("--no-run") {
        "cargo build".clone_into(&mut check.tool);
        check.purpose = Purpose::Build;
    }
}

/// `./...` is a folder and all under it, and any other folder is only its own files.
fn go(arguments: &Arguments, scope: &Scope, check: &mut Check) {
    let manifest = scope.tree.read(&scope.tree.join(&check.home, "go.mod")).unwrap_or_default();
    let module = manifest.lines().find_map(|line| line.strip_prefix("module ")).map(str::trim);
    let target = |operand: &str| {
        let (package, is_tree) =
            operand.strip_suffix("...").map_or((operand, false), |it| (it, true));
        let path = match module.and_then(|module| package.strip_prefix(module)) {
            Some(inside) => scope.tree.join(&check.home, inside.trim_start_matches('/')),
            None => scope.path(package),
        };
        match path.ends_with(".go") {
            // `go run main.go` and `go run .` are one program.
            true if check.purpose == Purpose::Program => scope.tree.join(parent(&path), "*"),
            true => path,
            false if is_tree => path,
            false => scope.tree.join(&path, "*"),
        }
    };
    let operands = if arguments.operands.is_empty() { &["."][..] } else { &arguments.operands };
    check.targets = operands.iter().map(|operand| target(operand)).collect();
    if is_listed("test vet", &check.tool[3..]) {
        check.widening.push(WITH_TESTS.to_owned());
    }
}

fn java_build(arguments: &Arguments, scope: &Scope, check: &mut Check) {
    let listed = arguments.values("-pl --projects").flat_map(|list| list.split(','));
    let prefixed = arguments.operands.iter().filter_map(|task| Some(task.rsplit_once(':')?.0));
    let is_gradle = check.tool.starts_with("gradle");
    let modules = listed.chain(prefixed.filter(|_| is_gradle));
    check.targets = modules.map(|it| scope.path(&it.trim_matches(':').replace(':', "/"))).collect();
    check.spans_packages = true;
    // A module that fails keeps the later ones from being built.
    check.stops_early |=
        scope.tree.read(&scope.path("pom.xml")).is_some_and(|it| it.contains("<modules>"));
    let compiles_tests =
        check.purpose == Purpose::Tests || arguments.operands.contains(&"test-compile");
    if compiles_tests && !arguments.has("-Dmaven.test.skip* -x") {
        check.widening.push(WITH_TESTS.to_owned());
    }
    if arguments.has("-DskipTests* -Dmaven.test.skip* -x") {
        (if is_gradle { "gradle assemble" } else { "mvn compile" }).clone_into(&mut check.tool);
        check.purpose = Purpose::Build;
    }
}

fn cc(arguments: &Arguments, check: &mut Check) {
    if arguments.has("-c -fsyntax-only") {
        check.purpose = Purpose::Analysis;
    }
    if arguments.has("-Werror*") {
        check.widening.push("-Werror".to_owned());
    }
}
