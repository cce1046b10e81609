// Generated from crates/lens/src/web/page.rs by `cargo xtask plugin`. Do not edit.

export type Agent = "dsh" | "codex" | "claude" | "copilot" | "opencode" | "gemini";

export type BoardMessage = { kind: 'board', snapshot: Snapshot,
/**
 * The page saves this as its export, which thus reads the same as the terminal's.
 */
markdown: string, extras: { [key in CardId]: CardExtras }, };

export type Budget = {
/**
 * What counts against the limit, which for DSH includes its framing.
 */
used: number,
/**
 * The limit.
 */
limit: number, };

export type Capture = "stream" | "terminal" | "result" | "file";

export type Card = {
/**
 * Given when the fault is first seen. It stays when the line moves or the values change.
 */
fingerprint: CardId,
/**
 * Which list it is on.
 */
status: Status,
/**
 * The reporting tool's ecosystem.
 */
language: Language,
/**
 * The program or framework that reported it.
 */
tool: string,
/**
 * The kind of fault.
 */
category: Category,
/**
 * The deepest cause.
 */
root_cause: Cause,
/**
 * The errors that wrap the root cause, outermost first.
 */
chain: Array<Cause>,
/**
 * How many more wrappers there were.
 */
chain_omitted?: number,
/**
 * The root's innermost first-party frame, or else the nearest wrapper's.
 */
location: Location | null,
/**
 * The first test that failed of it.
 */
test: string | null,
/**
 * The service or task that the lines' prefix named.
 */
service: string | null,
/**
 * What this kind of fault usually means, in one line.
 */
explanation: string | null,
/**
 * How often it occurred.
 */
count: number,
/**
 * The first occurrence.
 */
first_seen: UnixMillis,
/**
 * The latest occurrence.
 */
last_seen: UnixMillis,
/**
 * The latest change of any kind.
 */
updated: UnixMillis,
/**
 * The command that showed it last, if known.
 */
command: string | null,
/**
 * That command's folder, relative to the project's root, unless it is the root.
 */
directory?: string | null,
/**
 * Who ran that command, if known.
 */
source?: CardSource | null,
/**
 * The latest sessions whose commands showed it.
 */
sessions?: Array<string>,
/**
 * How that command's output was captured.
 */
capture: Capture,
/**
 * Whether some of that output never reached the scanner.
 */
output_lost: boolean,
/**
 * The lines around the root cause.
 */
context: Array<string>,
/**
 * How many lines of the report `context` leaves out.
 */
context_omitted: number,
/**
 * Present while the card is resolved, or is ignored and has been seen to be fixed.
 */
resolution: Resolution | null,
/**
 * While the card is stale: a command, for the project's root, that would show whether it holds.
 */
settling_command?: string | null,
/**
 * A model's diagnosis, if the user asked for one.
 */
diagnosis: string | null,
/**
 * The step of a CI job or of `docker build` that showed it.
 */
step?: string | null,
/**
 * In a scanned log: the line where its report starts, counted from 1.
 */
log_line?: number | null,
/**
 * In a scanned log: the many others of its kind, which have no card of their own.
 */
group?: Group | null, };

export type CardExtras = { search_text: string, chinese_explanation: string | null, diagnosis: Array<MarkdownNode>, is_diagnosis_cut: boolean, };

export type CardId = string;

export type CardSource = {
/**
 * For a user to read, such as `errors run` or `DSH`.
 */
name: string,
/**
 * The agent's session, if an agent ran it.
 */
session: string | null, };

export type Category = "compile" | "build" | "test" | "runtime" | "dependency" | "configuration" | "network" | "database" | "memory" | "command";

export type Cause = {
/**
 * The exception's type or the diagnostic's code, as the tool spells it.
 */
type: string | null,
/**
 * What the tool said. Lines after the first give detail.
 */
message: string,
/**
 * A code that accompanies the type, such as Node's `ENOENT`.
 */
code?: string | null,
/**
 * How many more lines the message had.
 */
lines_omitted?: number, };

export type Cell = { "state": "loaded",
/**
 * Its place in the order, from 1.
 */
order: number, } | { "state": "cut",
/**
 * Its place in the order, from 1.
 */
order: number, } | { "state": "changed",
/**
 * Its place in the order, from 1.
 */
order: number, } | { "state": "listed" } | { "state": "deferred" } | { "state": "absent" } | { "state": "unknown" };

export type Counts = {
/**
 * Active cards.
 */
active: number,
/**
 * Stale cards.
 */
stale: number,
/**
 * Resolved cards.
 */
resolved: number,
/**
 * Ignored cards.
 */
ignored: number, };

export type Diagnosis = { "state": "waiting" } | { "state": "failed", reason: string, };

export type Dropped = {
/**
 * Cards that a full list had no room for. A fault that is turned away twice counts twice.
 */
cards: number,
/**
 * Errors beyond the most that are read of one group, such as an `AggregateError`.
 */
group_members: number,
/**
 * Failed steps of a CI log beyond the most that are read.
 */
steps: number,
/**
 * Bytes cut from the ends of over-long lines.
 */
line_bytes: number,
/**
 * Gaps in the output.
 */
gaps: number,
/**
 * The bytes in those gaps whose size is known.
 */
gap_bytes: number, };

export type Evidence = "predicted" | "observed" | "unavailable";

export type Group = {
/**
 * How many there are.
 */
others: number,
/**
 * The first of them.
 */
members: Array<Member>, };

export type Heading = {
/**
 * The agent.
 */
agent: Agent,
/**
 * Its evidence.
 */
evidence: Evidence, };

export type Health = "unknown" | "healthy" | "broken";

export type Language = "java" | "python" | "javascript" | "typescript" | "rust" | "go" | "c" | "dotnet" | "ruby" | "php" | "swift" | "dart" | "elixir" | "unknown";

export type Level = "warning" | "error";

export type Location = {
/**
 * Relative to the project's root. With no project, as the tool printed it, and for a JVM
 * frame its package's folders and the file.
 */
file: string,
/**
 * Counted from 1.
 */
line: number | null,
/**
 * As the tool counts it.
 */
column: number | null, };

export type MarkdownNode = string | { tag: string,
/**
 * The first number of an ordered list.
 */
start: number | null, children: Array<MarkdownNode>, };

export type Matrix = {
/**
 * The columns' headings.
 */
columns: Array<Heading>,
/**
 * Files outside the repository first, then from its root down. Imports follow their
 * importer. Skills and subagents come last.
 */
rows: Array<Row>, };

export type Member = {
/**
 * Its root cause in one line.
 */
title: string,
/**
 * Its place in the code.
 */
location: Location | null,
/**
 * The test that failed of it.
 */
test: string | null,
/**
 * Its line in the log.
 */
log_line: number | null, };

export type Pass = {
/**
 * The program and its arguments, or the line of success that it printed.
 */
check: string,
/**
 * When it passed.
 */
at: UnixMillis, };

export type Portable = {
/**
 * The version of this format. Reading a later one fails.
 */
schema: number,
/**
 * The starting directory.
 */
cwd: string,
/**
 * Files against agents.
 */
matrix: Matrix,
/**
 * One for each of the matrix's columns.
 */
agents: Array<PortableAgent>,
/**
 * What is wrong.
 */
findings: Array<PortableNote>, };

export type PortableAgent = {
/**
 * The agent.
 */
agent: Agent,
/**
 * How its column is known.
 */
evidence: Evidence,
/**
 * The rules or record behind it, and the version measured.
 */
identity: string,
/**
 * All the instruction text that arrives, if known.
 */
bytes?: number | null,
/**
 * An estimate of the tokens in the files that load at the start.
 */
estimated_tokens?: number | null,
/**
 * Its limit at the start, if it has one.
 */
budget?: Budget | null,
/**
 * Its notes, except those that are also findings.
 */
diagnostics: Array<PortableNote>, };

export type PortableNote = {
/**
 * The stable name of its [`Code`], as text so that a later release's codes can be read too.
 */
code: string,
/**
 * What happens.
 */
message: string,
/**
 * The file to look at.
 */
path?: string | null,
/**
 * The line to look at, from 1.
 */
line?: number | null,
/**
 * For a finding, how serious it is.
 */
level?: Level | null,
/**
 * For a finding, what to do about it.
 */
fix?: string | null, };

export type Resolution = {
/**
 * When.
 */
at: UnixMillis, } & ({ "by": "user" } | { "by": "clean_run",
/**
 * That command.
 */
command: string, } | { "by": "not_shown",
/**
 * That command.
 */
command: string, } | { "by": "checks_passed",
/**
 * That check.
 */
command: string, } | { "by": "success_line",
/**
 * What it printed.
 */
line: string, });

export type Row = {
/**
 * Its short name. Foreign text: escape it before drawing.
 */
name: string,
/**
 * An estimate of the most tokens that any agent gets from it.
 */
estimated_tokens?: number | null,
/**
 * One for each column.
 */
cells: Array<Cell>, };

export type Snapshot = { schema: number, session: string,
/**
 * The project's root, which the cards' paths start from.
 */
project: string,
/**
 * Grows with every change to any field, while the process lives.
 */
revision: number,
/**
 * Whether commands are being read.
 */
enabled: boolean, health: Health, passed?: Pass, counts: Counts, dropped: Dropped, storage: Storage,
/**
 * Saved cards that are damaged or from a later release. They stay in storage.
 */
unreadable: number,
/**
 * What else went wrong with saved cards.
 */
notices: Array<string>, diagnoses: { [key in CardId]: Diagnosis }, cards: Array<Card>, };

export type Status = "active" | "stale" | "resolved" | "ignored";

export type Storage = { "state": "working" } | { "state": "absent" } | { "state": "failing", reason: string, };

export type UnixMillis = number;
