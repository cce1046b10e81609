//! Findings as GitHub Actions annotations. A file's name must not be able to start a command.

use dshlens_instructions::Sweep;
use dshlens_term::text::visible;

use super::text::{place_name, starting_in, total};

pub(super) fn annotations(sweep: &Sweep) -> String {
    let errors = sweep.findings.iter().map(|finding| {
        let in_repository =
            finding.path.as_ref().and_then(|path| path.strip_prefix(&sweep.root).ok());
        let file = in_repository.map(|path| format!("file={},", property(&path.to_string_lossy())));
        let line = finding.line.filter(|_| file.is_some()).map(|line| format!("line={line},"));
        let message = format!("{}{}", data(&finding.message), data(&starting_in(sweep, finding)));
        let place = file.into_iter().chain(line).collect::<String>();
        let files: String = finding
            .files
            .iter()
            .map(|it| format!("%0A  {}", data(&place_name(sweep, it))))
            .collect();
        let fix = data(&finding.fix);
        format!(
            "::{} {place}title={}::{message}{files}%0AFix: {fix}\n",
            finding.level, finding.code
        )
    });
    let notices = sweep
        .diagnostics
        .iter()
        .map(|note| format!("::notice title={}::{}\n", note.code, data(&note.message)));
    errors.chain(notices).chain([format!("{}.\n", total(sweep))]).collect()
}

fn data(text: &str) -> String {
    visible(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
