//! What a program that is no known checking tool is for: reading, a chore, a probe or the project.

use super::call::Call;
use super::shell::Scope;
use super::wrappers::is_python;
use super::{Role, Step, View, arguments, is_listed};
use crate::check::{Check, Ecosystem, Purpose};
use crate::files::{file_name, is_outside};

/// Programs that only show or search what is already there.
const READERS: &str = "ack ag awk base64 bat cat cmp column comm cut diff du egrep fd fgrep file \
    find findstr gc get-content grep head hexdump jq less ls man more nl od printf pwd readlink \
    realpath rg sed select-object select-string sort stat strings tac tail tee tr tree type uniq \
    wc which xxd yq zcat zgrep";
const GIT_READERS: &str =
    "blame branch cat-file diff grep log ls-files ls-tree reflog rev-parse shortlog show status";
const SILENT: &str =
    "cd pushd popd export local declare readonly unset set true : sleep read shift trap wait exit";
/// Programs whose status 1 means "no" or "different".
const ASKERS: &str = "grep egrep fgrep zgrep rg ag ack findstr diff cmp test [ [[ which type \
    pgrep pidof lsof false expr command";
const CHORES: &str = ". apt apt-get basename brew chmod chown clear cp curl date df dirname echo \
    env gh git gzip hostname id install kill killall ln mkdir mktemp mv nproc patch perl pkill \
    printenv ps rm rmdir rustup seq source tar touch uname unzip venv virtualenv wget whoami zip";
const PACKAGE_MANAGERS: &str = "pip pip3 uv poetry pipenv conda npm pnpm yarn bun cargo go";
const TASK_RUNNERS: &str = "just task tox nox turbo nx rake invoke bazel meson";
/// Variables that change how a program prints or where it finds things, but not what it checks.
const HARMLESS_VARIABLES: &str = "CI TERM LANG LC_ALL PATH COLUMNS NO_COLOR FORCE_COLOR DEBUG PORT \
    PYTHONPATH PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PY_COLORS VIRTUAL_ENV NODE_OPTIONS \
    NODE_NO_WARNINGS NODE_PATH RUST_BACKTRACE RUST_LOG CARGO_TERM_COLOR CARGO_TARGET_DIR \
    CARGO_NET_OFFLINE GOFLAGS GOCACHE GOPROXY GOTOOLCHAIN CGO_ENABLED JAVA_HOME MAVEN_OPTS V VERBOSE";

pub(super) fn is_reader(program: &str) -> bool {
    is_listed(READERS, &program.to_ascii_lowercase())
}

pub(super) fn read(call: &Call, scope: &Scope) -> (Check, Role) {
    let role = role_of(call);
    if role != Role::Works {
        let tool = call.program().to_owned();
        let arguments = call.arguments().to_vec();
        return (Check { tool, purpose: Purpose::Chore, arguments, ..Check::default() }, role);
    }
    let check = arguments::read(call, scope).or_else(|| interpreted(call, scope));
    (check.unwrap_or_else(|| unknown(call, scope)), role)
}

fn role_of(call: &Call) -> Role {
    let Some(program) = call.system_program() else { return Role::Works };
    let (reads, asks) = match (program, call.arguments()) {
        ("echo", words) => {
            let text = words.iter().skip_while(|word| is_listed("-e -n", word));
            return Role::Echoes(text.cloned().collect::<Vec<_>>().join(" "));
        }
        ("git", words) => {
            let verb = git_verb(words);
            let questions = "diff diff-index grep check-ignore merge-base config";
            (is_listed(GIT_READERS, verb), is_listed(questions, verb))
        }
        // Not `gh run`, whose logs are the project's own failures.
        ("gh", [subject, verb, ..]) => {
            (is_listed("issue pr", subject) && is_listed("view list diff", verb), false)
        }
        ("npm" | "pnpm" | "yarn", [verb, ..]) => (false, is_listed("outdated audit ls", verb)),
        ("find", words) => {
            let mut run = words.windows(2).filter(|pair| pair[0].starts_with("-exec"));
            (run.all(|pair| is_reader(&pair[1])), false)
        }
        ("test" | "[" | "[[" | "false", _) => (true, true),
        _ if is_listed(SILENT, program) || program.is_empty() => return Role::Silent,
        _ => (is_reader(program), is_listed(ASKERS, program)),
    };
    match (reads, asks) {
        (only_reads, true) => Role::Asks { only_reads },
        (true, false) => {
            let follows = |word: &String| {
                word.starts_with("--follow")
                    || word.starts_with('-') && !word.starts_with("--") && word.contains(['f', 'F'])
            };
            Role::Reads { follows: program == "tail" && call.arguments().iter().any(follows) }
        }
        (false, false) => Role::Works,
    }
}

fn git_verb(mut arguments: &[String]) -> &str {
    loop {
        arguments = match arguments {
            [option, _, rest @ ..] if option == "-C" || option == "-c" => rest,
            [option, rest @ ..] if option.starts_with('-') => rest,
            [verb, ..] => return verb,
            [] => return "",
        };
    }
}

/// How much of its input `reader` shows.
pub(super) fn view_through(reader: &Step) -> View {
    let arguments = &reader.check.arguments;
    let has_letter = |letter| {
        arguments
            .iter()
            .any(|it| it.starts_with('-') && !it.starts_with("--") && it.contains(letter))
    };
    let lines = || {
        let number = |word: &String| word.trim_start_matches(|c: char| !c.is_ascii_digit()).parse();
        let counts =
            arguments.iter().filter(|it| it.starts_with(|c: char| c == '-' || c.is_ascii_digit()));
        counts.filter_map(|word| number(word).ok()).next().unwrap_or(10)
    };
    let is_by_lines = !has_letter('c') && !arguments.iter().any(|word| word.starts_with('+'));
    match reader.program.as_str() {
        "cat" | "tee" | "less" | "more" => View::Whole,
        "tail" if is_by_lines => View::Tail(lines()),
        "head" if is_by_lines => View::Head(lines()),
        "grep" | "egrep" | "rg" if !has_letter('c') && !has_letter('q') && !has_letter('o') => {
            let pattern = arguments.join(" ").to_lowercase();
            let names_failures = ["fail", "error", "result"].iter().any(|it| pattern.contains(it));
            if names_failures == has_letter('v') { View::Partial } else { View::Failures }
        }
        _ => View::Partial,
    }
}

/// The variables of `call` that may bring a fault out.
pub(super) fn variables(call: &Call) -> Vec<String> {
    let matters = |assignment: &&String| {
        !is_listed(HARMLESS_VARIABLES, assignment.split('=').next().unwrap_or_default())
    };
    call.environment.iter().filter(matters).cloned().collect()
}

/// `python app.py`, `node -e …` and their kin.
fn interpreted(call: &Call, scope: &Scope) -> Option<Check> {
    let (ecosystem, valued, inline) = match call.program() {
        name if is_python(name) => (Ecosystem::Python, "-W -X", "-c -"),
        "node" | "tsx" | "ts-node" | "nodemon" | "bun" | "deno" => (
            Ecosystem::Node,
            "-r --require --import --loader -P --project",
            "-e -p --eval --print -",
        ),
        "java" => (Ecosystem::Java, "-cp -classpath --class-path -p --module-path", ""),
        "ruby" | "php" => (Ecosystem::Unknown, "-I", "-e -r"),
        _ => return None,
    };
    let mut words = call.arguments();
    let mut is_module = false;
    let check = loop {
        words = match words {
            [flag, _, rest @ ..] if is_listed(valued, flag) => rest,
            [flag, ..] if is_listed(inline, flag) => break probe(call, scope),
            [flag, rest @ ..] if flag.starts_with('-') || is_listed("run watch", flag) => {
                is_module = flag == "-m";
                rest
            }
            [verb, ..] if call.program() == "bun" && !verb.contains('.') => return None,
            [name, arguments @ ..] => {
                let path = match ecosystem {
                    Ecosystem::Java if !name.ends_with(".jar") => class_name(name).to_owned(),
                    _ if is_module => module_path(name, scope),
                    _ => scope.path(name),
                };
                break script(&path, arguments, call, scope);
            }
            [] if call.has("--version -version -V -v") => return None,
            [] => break probe(call, scope),
        };
    };
    Some(Check { ecosystem, ..check })
}

/// `com.acme.Main` and `src/Main.java` are one program.
fn class_name(name: &str) -> &str {
    let name = name.strip_suffix(".java").unwrap_or(name);
    name.rsplit(['.', '/']).next().unwrap_or(name)
}

fn module_path(module: &str, scope: &Scope) -> String {
    let path = scope.path(&module.replace('.', "/"));
    let files = [format!("{path}.py"), format!("{path}/__main__.py")];
    files.into_iter().find(|file| scope.tree.exists(file)).unwrap_or_else(|| module.to_owned())
}

fn probe(call: &Call, scope: &Scope) -> Check {
    let arguments = call.arguments().iter().chain(&call.input).cloned().collect();
    let tool = call.program().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').to_owned();
    let home = scope.directory.clone();
    Check { tool, purpose: Purpose::Probe, home, arguments, ..Check::default() }
}

/// A run of the program at `path`.
pub(super) fn script(path: &str, arguments: &[String], call: &Call, scope: &Scope) -> Check {
    let name = file_name(path);
    let stem = name.split('.').next().unwrap_or(name).trim_start_matches('_').to_lowercase();
    let scratch = ["tmp", "temp", "scratch", "debug", "repro", "probe", "try", "poc", "experiment"];
    let first_word = stem.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    let is_elsewhere = scope.tree.root().is_some() && is_outside(path);
    let is_scratch = is_elsewhere && path.contains('.') || scratch.contains(&first_word);
    let purpose = match purpose_by_name(name) {
        _ if is_scratch || call.has("--help --version") => Purpose::Probe,
        Purpose::Tests if is_test_name(name) || name.ends_with(".sh") => Purpose::Tests,
        Purpose::Analysis | Purpose::Build if name.ends_with(".sh") => purpose_by_name(name),
        _ => Purpose::Program,
    };
    let spelled = |word: &String| {
        let path = scope.path(word);
        if scope.tree.exists(&path) && !word.is_empty() { path } else { word.clone() }
    };
    let arguments = arguments.iter().map(spelled).chain(call.input.clone()).collect();
    let widening = variables(call);
    let works_in_place = name.ends_with(".sh") && !finds_its_own_folder(path, scope);
    let targets = Vec::from_iter(works_in_place.then(|| scope.directory.clone()));
    Check { tool: path.to_owned(), purpose, targets, arguments, widening, ..Check::default() }
}

/// Any other shell script works on the folder that it is run in.
fn finds_its_own_folder(script: &str, scope: &Scope) -> bool {
    let text = scope.tree.read(script).unwrap_or_default();
    ["dirname", "${0%", "BASH_SOURCE", "--show-toplevel"].iter().any(|it| text.contains(it))
}

/// A run of a task whose body is not known, or not yet.
pub(super) fn task(
    tool: &str,
    name: &str,
    arguments: &[String],
    call: &Call,
    scope: &Scope,
) -> Check {
    Check {
        tool: tool.to_owned(),
        purpose: purpose_by_name(name),
        home: scope.directory.clone(),
        arguments: arguments.to_vec(),
        widening: variables(call),
        ..Check::default()
    }
}

pub(super) fn unknown(call: &Call, scope: &Scope) -> Check {
    let Some(program) = call.system_program() else {
        return script(&scope.path(call.path()), call.arguments(), call, scope);
    };
    let mut operands = call.arguments().iter().filter(|word| !word.starts_with('-'));
    let verb = operands.next().map_or("", String::as_str);
    let mut check = task(program, "run", call.arguments(), call, scope);
    if program == "rm" {
        let files = call.arguments().iter().filter(|word| !word.starts_with('-'));
        check.targets = files.map(|file| scope.path(file)).collect();
    }
    if is_listed(CHORES, program) || call.has("--version -version --help -h -V") {
        check.purpose = Purpose::Chore;
    } else if is_listed(PACKAGE_MANAGERS, program) {
        // Installing what the project declares is the project's business. One package is a whim.
        let installs_all = is_listed("install i ci sync", verb) && operands.next().is_none()
            || call.has("-r -e .");
        if installs_all {
            check.tool = format!("{} install", program.trim_end_matches('3'));
            check.arguments.clear();
        } else {
            check.purpose = Purpose::Chore;
        }
    } else if is_listed(TASK_RUNNERS, program) {
        let name = if verb == "run" { operands.next().map_or("", String::as_str) } else { verb };
        check.purpose = match program {
            "tox" | "nox" if name.is_empty() || name.starts_with("py") => Purpose::Tests,
            _ => purpose_by_name(name),
        };
    } else if verb == "test" {
        check.purpose = Purpose::Tests;
    } else if verb == "build" {
        check.purpose = Purpose::Build;
    }
    check
}

fn name_parts(name: &str) -> impl Iterator<Item = String> {
    name.split(|c: char| !c.is_ascii_alphabetic()).map(str::to_lowercase)
}

fn is_test_name(name: &str) -> bool {
    name.ends_with("Test")
        || name.ends_with("Tests")
        || name_parts(name).any(|part| is_listed("test tests spec unittest runtests", &part))
}

fn purpose_by_name(name: &str) -> Purpose {
    let has = |words: &str| name_parts(name).any(|part| is_listed(words, &part));
    if has("clean distclean install setup help fix") {
        Purpose::Chore
    } else if has("lint typecheck types type tsc vet") {
        Purpose::Analysis
    } else if is_test_name(name) || has("check checks verify ci e2e coverage") {
        Purpose::Tests
    } else if has("build compile all bundle") {
        Purpose::Build
    } else {
        Purpose::Program
    }
}
