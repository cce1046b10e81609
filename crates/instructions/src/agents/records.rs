//! Reading JSON-lines records, which may be long, damaged or still growing, and choosing among them.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::agent::Agent;
use crate::codes::Code;
use crate::files::ReadError;
use crate::fs::{FileKind, FileSystem};
use crate::report::{Diagnostic, Run};
use crate::request::Records;
use crate::start::Start;
use crate::text;

/// A longer line is passed over.
const MAX_LINE_BYTES: u64 = 64 << 20;
const CHUNK_BYTES: usize = 64 << 10;

/// What a record holds, folded row by row.
pub(crate) trait RecordParser: Default {
    /// Takes one line, and gives its time if it has one.
    fn take(&mut self, line: &[u8], start: Start) -> Result<Option<SystemTime>, LineError>;
    /// The session's id and version, if it ever got a prompt.
    fn run(&self) -> Option<Run>;
}

pub(crate) enum LineError {
    /// The line is not a row. Reading goes on.
    Damaged,
    /// The record is not one of this directory's own sessions; the text ends "the session …".
    Ineligible(&'static str),
}

impl From<serde_json::Error> for LineError {
    fn from(_: serde_json::Error) -> Self {
        Self::Damaged
    }
}

pub(crate) struct Record<F> {
    pub(crate) parsed: F,
    pub(crate) run: Run,
    last_active: Option<SystemTime>,
    damaged_lines: usize,
}

impl<F> Record<F> {
    pub(crate) fn damage(&self) -> Option<Diagnostic> {
        let message = format!(
            "{} of the record's lines could not be read and were passed over",
            self.damaged_lines
        );
        (self.damaged_lines > 0).then(|| Diagnostic::new(Code::LimitReached, message))
    }
}

/// The wanted session among `paths`, or why there is none.
pub(crate) fn choose<F: RecordParser>(
    start: Start,
    agent: Agent,
    paths: Vec<PathBuf>,
    wanted: &Records,
    id_of: fn(&Path) -> &str,
) -> Result<Record<F>, String> {
    let is_wanted = |path: &PathBuf| match wanted {
        Records::Newest => true,
        Records::Session(id) => id_of(path).starts_with(id.as_str()),
    };
    let dated = |path: PathBuf| {
        Some((
            start.files.fs.stat(&path).ok().filter(|found| found.kind == FileKind::File)?.modified,
            path,
        ))
    };
    let mut candidates: Vec<_> = paths.into_iter().filter(is_wanted).filter_map(dated).collect();
    candidates.sort_unstable_by(|a, b| b.cmp(a));

    let (mut best, mut objection): (Option<Record<F>>, _) = (None, None);
    for (modified, path) in candidates {
        // No row is newer than its file, so older files need not be read.
        if modified.is_some() && best.as_ref().is_some_and(|best| best.last_active >= modified) {
            break;
        }
        match read::<F>(start, &path) {
            Ok(Ok(record))
                if best.as_ref().is_none_or(|best| record.last_active > best.last_active) =>
            {
                best = Some(record)
            }
            Ok(Ok(_)) => {}
            Ok(Err(cause)) => objection = objection.or(Some(cause)),
            Err(error) if best.is_none() => {
                return Err(format!(
                    "{}'s newest record cannot be used: {}",
                    agent.title(),
                    ReadError::from(error)
                ));
            }
            Err(_) => {}
        }
    }
    best.ok_or_else(|| match (wanted, objection) {
        (Records::Session(_), Some(cause)) => format!("that {} session {cause}", agent.title()),
        (Records::Session(_), None) => {
            format!("{} has no session with that id for this directory", agent.title())
        }
        (Records::Newest, _) => {
            format!("{} has no record of a prompted session in this directory", agent.title())
        }
    })
}

/// The paths in a folder of records, which are not worth remembering.
pub(crate) fn list(start: Start, dir: &Path) -> Vec<PathBuf> {
    let entries = start.files.fs.list_dir(dir).unwrap_or_default();
    entries.into_iter().map(|entry| dir.join(entry.name)).collect()
}

pub(crate) fn open<'a>(start: Start<'a>, path: &'a Path) -> io::Result<impl BufRead + 'a> {
    let bytes = Ranges { fs: start.files.fs, path, offset: 0 };
    let text: Box<dyn Read> = match path.extension() {
        Some(extension) if extension == "zst" => Box::new(zstd::Decoder::new(bytes)?),
        _ => Box::new(bytes),
    };
    Ok(BufReader::with_capacity(CHUNK_BYTES, text))
}

fn read<F: RecordParser>(start: Start, path: &Path) -> io::Result<Result<Record<F>, &'static str>> {
    let mut reader = open(start, path)?;
    let mut parsed = F::default();
    let mut line = Vec::new();
    let mut last_active = None;
    let mut damaged_lines = 0;
    while (&mut reader).take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        match parsed.take(text::without_bom(&line), start) {
            Ok(time) => last_active = last_active.max(time),
            Err(LineError::Ineligible(cause)) => return Ok(Err(cause)),
            Err(LineError::Damaged) if line.trim_ascii().is_empty() => {}
            // A last line with no end is still being written.
            Err(LineError::Damaged) => {
                damaged_lines += usize::from(line.ends_with(b"\n") || reader.skip_until(b'\n')? > 0)
            }
        }
        line.clear();
    }
    let Some(run) = parsed.run() else { return Ok(Err("never got a prompt")) };
    let run = Run { record: Some(path.to_owned()), time: last_active.and_then(timestamp), ..run };
    Ok(Ok(Record { parsed, run, last_active, damaged_lines }))
}

pub(crate) fn parse_time(text: Option<&str>) -> Option<SystemTime> {
    humantime::parse_rfc3339(text?).ok()
}

/// `None` outside the years that RFC 3339 can write.
pub(crate) fn timestamp(time: SystemTime) -> Option<String> {
    const YEAR_10000: u64 = 253_402_300_800;
    let seconds = time.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs();
    (seconds < YEAR_10000).then(|| humantime::format_rfc3339_seconds(time).to_string())
}

struct Ranges<'a> {
    fs: &'a dyn FileSystem,
    path: &'a Path,
    offset: u64,
}

impl Read for Ranges<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self
            .fs
            .read_range(self.path, self.offset, buffer.len() as u64)?
            .as_slice()
            .read(buffer)?;
        self.offset += count as u64;
        Ok(count)
    }
}
