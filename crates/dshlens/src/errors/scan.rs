//! `errors scan`: cards from files or standard input.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use dshlens_errors::{Exit, LogOptions, LogReader, Scan, Secrets, only_reads};
use dshlens_project::Project;
use encoding_rs::Encoding;

use super::format::Format;
use super::report::scanned;
use super::{Caps, now};
use crate::output::{deliver, tell};

const EXAMPLES: &str = "\
Examples:
  dshlens errors scan app.log worker.log
  cargo test 2>&1 | dshlens errors scan --markdown
  gh run view --log-failed | dshlens errors scan --format brief
  dshlens errors scan --json --command 'mvn verify' --exit-code 1 ci.log";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Logs to read; `-` or none for standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    format: Format,
    /// The command that printed the output
    #[arg(long, value_name = "COMMAND", allow_hyphen_values = true)]
    command: Option<String>,
    /// Its exit status; a failure that nothing explains then gets a plain card
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = parse_exit)]
    exit_code: Option<Exit>,
    /// The logs' encoding, such as gbk or windows-1251 [default: UTF-8, or as a byte order mark says]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    encoding: Option<&'static Encoding>,
    /// Say which matcher took each card, and why it ranks where it does
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    caps: Caps,
}

fn parse_encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("no encoding has that name; try gbk, shift_jis, windows-1251 or utf-16le")
}

/// Takes a status as a shell, Python (`-9`) or Windows (`3221225477`) reports it.
fn parse_exit(text: &str) -> Result<Exit, std::num::ParseIntError> {
    let code = text.parse::<u32>().map(u32::cast_signed).or_else(|_| text.parse())?;
    Ok(if (-64..-1).contains(&code) { Exit::Signal(-code) } else { Exit::Code(code) })
}

pub(super) fn scan(args: &Args) -> Result<ExitCode> {
    ensure!(
        !args.files.is_empty() || !io::stdin().is_terminal(),
        "nothing to scan: name a log file, or pipe a command's output in"
    );
    if args.command.as_deref().is_some_and(only_reads) {
        tell(
            "dshlens: that command only prints or searches text, so errors in its output give no cards; leave out --command to get them",
        );
    }
    let standard_input = [PathBuf::from("-")];
    let files = if args.files.is_empty() { &standard_input[..] } else { &args.files };
    let mut options = LogOptions::default();
    options.command = args.command.clone().unwrap_or_default();
    options.encoding = args.encoding;
    options.rules = Project::containing(Path::new(".")).rules()?;
    options.secrets = Secrets::from_env(std::env::vars_os());
    options.limits = args.caps.board().limits();
    let now = now();
    let mut scans: Vec<Scan> = Vec::new();
    for (index, file) in files.iter().enumerate() {
        // A failure needs explaining once, by any of the files.
        let must_explain =
            index + 1 == files.len() && scans.iter().all(|it| it.board.cards().is_empty());
        let exit = args.exit_code.filter(|exit| must_explain || *exit == Exit::Code(0));
        options.is_stream = file == Path::new("-");
        let mut reader = LogReader::new(options.clone(), now);
        read(file, &mut reader).with_context(|| format!("cannot read {file:?}"))?;
        scans.push(reader.finish(exit.unwrap_or(Exit::Unknown)));
    }
    let scan = Scan::joined(scans, options.limits);
    if scan.has_invalid_bytes {
        let encoding = args.encoding.unwrap_or(encoding_rs::UTF_8).name();
        tell(&format!(
            "dshlens: some bytes are not {encoding} text; name the log's encoding with --encoding"
        ));
    }
    if args.explain && !args.format.is_text() {
        scan.board
            .cards()
            .iter()
            .for_each(|card| tell(&format!("{}: {}", card.title(), card.explain_reading())));
    }
    let text = args.format.render(&scan.board.listing(), &scan.totals, |palette| {
        scanned(&scan, args.explain, palette)
    });
    deliver(io::stdout(), &text, !scan.board.cards().is_empty())
}

fn read(file: &Path, reader: &mut LogReader) -> Result<()> {
    let mut input: Box<dyn Read> =
        if file == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
    let mut buffer = vec![0; 64 * 1024];
    let mut is_first = true;
    loop {
        let bytes = match input.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            length => &buffer[..length?],
        };
        if std::mem::take(&mut is_first) {
            refuse_compressed(bytes)?;
        }
        reader.feed(bytes);
    }
}

/// Read as text, it would pass for a clean log.
fn refuse_compressed(start: &[u8]) -> Result<()> {
    const UNPACKERS: [(&[u8], &str); 5] = [
        (b"\x1f\x8b\x08", "gzip -dc"),
        (b"PK\x03\x04", "unzip -p"),
        (b"\x28\xb5\x2f\xfd", "zstd -dc"),
        (b"\xfd7zXZ", "xz -dc"),
        (b"BZh91AY&SY", "bzip2 -dc"),
    ];
    match UNPACKERS.iter().find(|(magic, _)| start.starts_with(magic)) {
        Some((_, unpack)) => bail!("it is compressed; try `{unpack} FILE | dshlens errors scan`"),
        None => Ok(()),
    }
}
