//! Sees through programs that only start another: `timeout 60 uv run python -m pytest` is `pytest`.

use super::call::Call;
use super::shell::Scope;
use super::{is_listed, tools};

/// The words that start a wrapper, and its flags that take a value.
#[rustfmt::skip]
const WRAPPERS: &[(&str, &str)] = &[
    ("env", "-u -C --chdir"), ("sudo", "-u -g"), ("time", "-f -o"), ("nice", "-n"), ("nohup", ""),
    ("command", ""), ("exec", ""), ("stdbuf", "-o -e -i"), ("setsid", ""), ("unbuffer", ""),
    ("xvfb-run", "-s -n"), ("timeout", "-k -s --signal --kill-after"), ("gtimeout", "-k -s"),
    ("xargs", "-n -I -P -d -L -a"), ("valgrind", ""), ("ccache", ""),
    ("dshlens errors run", "--max-cards --max-context-lines"),
    ("uv run", "--with --python -p --project --directory --group --extra --package --env-file"),
    ("uv tool run", "--from --with --python"), ("uvx", "--from --with --python"),
    ("pipx run", "--spec"), ("poetry run", ""), ("pipenv run", ""), ("pdm run", ""),
    ("hatch run", ""), ("rye run", ""), ("pixi run", "-e"), ("conda run", "-n -p"),
    ("micromamba run", "-n -p"), ("coverage run", "--source --rcfile --omit --include"),
    ("npx", "-p --package --prefix"), ("bunx", ""), ("bun x", ""), ("pnpx", ""),
    ("npm exec", "-p --package"), ("pnpm dlx", ""), ("yarn dlx", ""), ("yarn exec", ""),
    ("cross-env", ""), ("dotenv", "-e"), ("c8", "-r --reporter"), ("nyc", "-r --reporter"),
    ("bundle exec", ""), ("rustup run stable", ""), ("rustup run nightly", ""),
];
const DIRECTORY_FLAGS: &str = "-C --chdir --directory";

pub(super) fn remove(call: &mut Call, scope: &mut Scope) {
    while remove_one(call, scope) || remove_interpreter(call) {}
}

fn remove_one(call: &mut Call, scope: &mut Scope) -> bool {
    let starts_call = |(name, _): &&(&str, &str)| {
        let mut typed = call.arguments().iter().map(String::as_str);
        let mut words = name.split(' ');
        words.next() == Some(call.program()) && words.all(|word| typed.next() == Some(word))
    };
    let Some(&(name, valued)) = WRAPPERS.iter().find(starts_call) else { return false };
    if name == "command" && call.has("-v -V") {
        return false;
    }
    let mut environment = Vec::new();
    let mut directory = None;
    let mut duration = None;
    let mut rest = &call.words[name.split(' ').count()..];
    while let [word, others @ ..] = rest {
        rest = match others {
            [value, others @ ..] if is_listed(valued, word) => {
                directory = is_listed(DIRECTORY_FLAGS, word).then_some(value).or(directory);
                others
            }
            _ if word.starts_with('-') => others,
            _ if name.ends_with("timeout") && duration.is_none() => {
                duration = Some(word.as_str());
                others
            }
            _ if word.contains('=') => {
                environment.push(word.clone());
                others
            }
            _ => break,
        };
    }
    if rest.is_empty() {
        return false;
    }
    let mut words = rest.to_vec();
    match name {
        "timeout" | "gtimeout" => scope.time_limit = Some(duration.and_then(millis).unwrap_or(0)),
        "xargs" => words.push("$INPUT".to_owned()),
        "valgrind" => environment.push("valgrind".to_owned()),
        // `npx tsc@5`, but not `npx @scope/tool`.
        _ => {
            let version = words[0].rfind('@').filter(|at| *at > 0);
            words[0].truncate(version.unwrap_or(usize::MAX));
        }
    }
    if let Some(directory) = directory {
        scope.change_directory(directory);
    }
    call.words = words;
    call.environment.extend(environment);
    true
}

fn millis(duration: &str) -> Option<u64> {
    let units = [("s", 1e3), ("m", 6e4), ("h", 3.6e6), ("", 1e3)];
    let (number, unit) = units.iter().find_map(|it| Some((duration.strip_suffix(it.0)?, it.1)))?;
    Some((number.parse::<f64>().ok()? * unit) as u64)
}

/// `python -m pytest` and `node node_modules/jest/bin/jest.js`.
fn remove_interpreter(call: &mut Call) -> bool {
    let is_tool =
        |name: &str| tools::is_known_program(name) || is_listed("coverage pip uv venv", name);
    let start = if is_python(call.program()) {
        let position = call.words.iter().position(|word| word == "-m");
        position.map(|at| at + 1).filter(|&at| call.words.get(at).is_some_and(|it| is_tool(it)))
    } else if call.program() == "node" {
        call.words.iter().skip(1).position(|word| !word.starts_with('-')).map(|at| at + 1).filter(
            |&at| {
                let word = &call.words[at];
                word.contains("node_modules/") && is_tool(script_name(word))
            },
        )
    } else {
        None
    };
    let Some(start) = start else { return false };
    if let Some(at) = call.words[..start].iter().position(|word| word.starts_with("-W")) {
        call.environment.push(call.words[at..start - 1].concat());
    }
    call.words.drain(..start);
    call.words[0] = script_name(&call.words[0]).to_owned();
    true
}

fn script_name(path: &str) -> &str {
    let name = crate::files::file_name(path);
    name.split('.').next().unwrap_or(name)
}

pub(super) fn is_python(program: &str) -> bool {
    let name = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    matches!(name, "python" | "pypy" | "py")
}
