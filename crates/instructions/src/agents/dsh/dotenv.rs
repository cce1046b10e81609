//! DSH refuses to start if a `.env` file sets a variable that decides how programs start.
//! Only names are looked at: the values are often secrets.

use std::path::Path;

use crate::agent::Agent;
use crate::report::Diagnostic;
use crate::start::Start;

const REFUSED: &str = "BASHOPTS BASH_ENV BROWSER CURL_CA_BUNDLE DEEPSEEK_BASE_URL \
    DEEPSEEK_SEARCH_BASE_URL EDITOR ENV GIT_ASKPASS GIT_CONFIG_COUNT GIT_CONFIG_GLOBAL \
    GIT_CONFIG_SYSTEM GIT_EDITOR GIT_EXTERNAL_DIFF GIT_PAGER GIT_SSH GIT_SSH_COMMAND HOME \
    JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS LD_AUDIT LD_LIBRARY_PATH LD_PRELOAD NODE_EXTRA_CA_CERTS \
    NODE_OPTIONS NODE_PATH NODE_TLS_REJECT_UNAUTHORIZED PAGER PATH PERL5LIB PERL5OPT PYTHONHOME \
    PYTHONPATH PYTHONSTARTUP REQUESTS_CA_BUNDLE RUBYLIB RUBYOPT SHELL SHELLOPTS SSH_ASKPASS \
    SSL_CERT_DIR SSL_CERT_FILE USERPROFILE VISUAL _JAVA_OPTIONS";
const REFUSED_PREFIXES: [&str; 4] = ["BASH_FUNC_", "DSH_", "DYLD_", "XDG_"];
/// Allowed in the `.env` of DSH's home alone.
const PROXIES: [&str; 4] = ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY"];

pub(super) fn check(start: Start) -> Result<(), Diagnostic> {
    let home = start.request.environment.dsh_home(start.cwd);
    [start.cwd, &home].into_iter().try_for_each(|dir| check_in(start, dir, dir == home))
}

fn check_in(start: Start, dir: &Path, is_home: bool) -> Result<(), Diagnostic> {
    let path = dir.join(".env");
    let Some(Ok(bytes)) = start.files.read_config(&path) else { return Ok(()) };
    for (line, name) in names(&String::from_utf8_lossy(&bytes)) {
        let name = name.to_ascii_uppercase();
        let is_refused = REFUSED.split(' ').any(|refused| refused == name)
            || REFUSED_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
            || (!is_home && PROXIES.contains(&name.as_str()));
        if is_refused {
            let cause = format!("line {line} sets {name}, which DSH takes only from the shell");
            let refusal = start.refusal(Agent::Dsh, &path, Some(line), cause);
            return Err(refusal.with_fix("take that line out, and export the variable instead"));
        }
    }
    Ok(())
}

/// Each name that is set, with its line.
fn names(text: &str) -> Vec<(usize, &str)> {
    let mut names = Vec::new();
    let mut open_quote = None;
    for (line, number) in text.lines().zip(1..) {
        if let Some(quote) = open_quote {
            open_quote = Some(quote).filter(|&quote| !line.contains(quote));
            continue;
        }
        let Some((name, value)) = line.trim().split_once('=') else { continue };
        let name = name.strip_prefix("export ").unwrap_or(name).trim();
        if name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            names.push((number, name));
            let value = value.trim_start();
            let quote = value.chars().next().filter(|c| matches!(c, '"' | '\'' | '`'));
            open_quote = quote.filter(|&quote| !value[1..].contains(quote));
        }
    }
    names
}
