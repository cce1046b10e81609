//! `errors scan`: cards from files or standard input.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use dshlens_errors::{Board, Capture, Exit, RunReader, Scanner, Secrets, UnixMillis, only_reads};

use super::format::Format;
use super::report::summary;
use super::{Caps, now};
use crate::output::{deliver, tell};

const EXAMPLES: &str = "\
Examples:
  dshlens errors scan app.log worker.log
  cargo test 2>&1 | dshlens errors scan --markdown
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
    #[command(flatten)]
    caps: Caps,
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
    // One moment for the whole scan, so that the cards do not depend on how long it takes.
    let (mut board, now) = (args.caps.board(), now());
    for (index, file) in files.iter().enumerate() {
        // A failure needs explaining once, by any of the files.
        let must_explain = index + 1 == files.len() && board.cards().is_empty();
        let exit = args.exit_code.filter(|exit| must_explain || *exit == Exit::Code(0));
        let scanner =
            read(file, args, now, &mut board).with_context(|| format!("cannot read {file:?}"))?;
        scanner.finish(exit.unwrap_or(Exit::Unknown), now, &mut board);
    }
    let text = args.format.render(&board.listing(), |palette| summary(&board, palette));
    deliver(io::stdout(), &text, !board.cards().is_empty())
}

fn read(file: &Path, args: &Args, now: UnixMillis, board: &mut Board) -> Result<Scanner> {
    let (mut input, capture): (Box<dyn Read>, _) = if file == Path::new("-") {
        (Box::new(io::stdin()), Capture::Stream)
    } else {
        (Box::new(File::open(file)?), Capture::File)
    };
    // Each file is a run of its own: a clean one is no evidence about the others.
    let reader = RunReader::new(args.command.as_deref().unwrap_or_default(), capture, now);
    let secrets = Secrets::from_env(std::env::vars_os());
    let mut scanner = Scanner::from(reader.with_secrets(secrets).apart_from_others());
    let mut buffer = vec![0; 64 * 1024];
    let mut is_first = true;
    loop {
        let bytes = match input.read(&mut buffer) {
            Ok(0) => return Ok(scanner),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            length => &buffer[..length?],
        };
        if std::mem::take(&mut is_first) {
            refuse_compressed(bytes)?;
        }
        scanner.feed(bytes, now, board);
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
