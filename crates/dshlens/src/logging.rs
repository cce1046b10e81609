//! The debug log, which `DSHLENS_LOG=debug` turns on. It is redacted and capped, and never on the screen.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Mutex;

use dshlens_errors::Secrets;
use dshlens_project::{folders, private};

pub(crate) const VARIABLE: &str = "DSHLENS_LOG";
/// A full log becomes `debug.old`, which it replaces.
const MAX_BYTES: u64 = 4 << 20;

struct LogFile {
    path: PathBuf,
    secrets: Secrets,
}

pub(crate) fn start() {
    let Some(level) = std::env::var(VARIABLE).ok().and_then(|it| it.parse::<tracing::Level>().ok())
    else {
        return;
    };
    let Some(path) = folders::log_file() else { return };
    let _ = private::create_folder(path.parent().unwrap_or(&path));
    let file = LogFile { path, secrets: Secrets::from_env(std::env::vars_os()) };
    tracing_subscriber::fmt()
        .with_max_level(level)
        .log_internal_errors(false)
        .with_writer(Mutex::new(file))
        .init();
    let arguments: Vec<_> = std::env::args_os().collect();
    tracing::info!(
        version = env!("CARGO_PKG_VERSION"),
        pid = std::process::id(),
        "started as {arguments:?}"
    );
}

/// Each event comes in one call. The file is opened for each, as other processes write to it too.
impl Write for LogFile {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        if fs::metadata(&self.path).is_ok_and(|file| file.len() > MAX_BYTES) {
            fs::rename(&self.path, self.path.with_extension("old"))?;
        }
        let text = String::from_utf8_lossy(event);
        let mut file = private::file().append(true).create(true).open(&self.path)?;
        file.write_all(self.secrets.redact(&text).as_bytes()).map(|()| event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
