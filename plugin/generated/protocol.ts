// Generated from crates/harness/src/protocol by `cargo xtask plugin`. Do not edit.

export const PROTOCOL = 1;
export const RELEASE = "0.1.0";

export interface Calls {
  "hello": { params: Hello; reply: Greeting };
  "sandbox/check": { params: CheckSandbox; reply: boolean };
  "sidecar/hello": { params: SidecarHello; reply: Greeting };
  "sidecar/ready": { params: SidecarReady; reply: null };
  "board/find": { params: FindBoard; reply: RootSession | null };
  "environment/variable": { params: ReadVariable; reply: string | null };
  "fs/resolve": { params: ResolvePath; reply: string | null };
  "fs/stat": { params: StatPath; reply: PathInfo | null };
  "fs/list": { params: ListDirectory; reply: Array<DirectoryEntry> };
  "fs/read": { params: ReadBytes; reply: string };
  "session/provenance": { params: ReadProvenance; reply: SessionProvenance };
  "sessions/list": { params: ListSessions; reply: Array<SessionSummary> };
  "sessions/titles": { params: ReadTitles; reply: Array<string | null> };
  "sessions/search": { params: SearchSessions; reply: Array<SearchHit> };
  "session/rename": { params: RenameSession; reply: string };
  "session/turns": { params: ListTurns; reply: Array<TurnSummary> };
  "session/events": { params: ReadEvents; reply: Array<Presented> };
  "session/open": { params: OpenSession; reply: null };
  "session/close": { params: CloseSession; reply: null };
  "session/prompt": { params: Prompt; reply: null };
  "session/unqueue": { params: Unqueue; reply: Message | null };
  "session/cancel": { params: CancelTurn; reply: null };
  "command/run": { params: RunCommand; reply: boolean };
  "boards/attach": { params: AttachBoards; reply: null };
  "cards/load": { params: LoadCards; reply: { [key in string]: string } };
  "card/diagnose": { params: Diagnose; reply: ModelAnswer };
  "setting/change": { params: ChangeSetting; reply: null };
  "child/read": { params: ReadChild; reply: ChildLog };
  "child/stop": { params: StopChild; reply: null };
  "child/prompt": { params: PromptChild; reply: null };
  "job/stop": { params: StopJob; reply: null };
  "models/list": { params: ListModels; reply: Array<Provider> };
  "model/select": { params: SelectModel; reply: string | null };
  "routes/list": { params: ListRoutes; reply: Array<RouteSetup> };
  "route/discover": { params: DiscoverModels; reply: Array<string> };
  "route/add": { params: AddRoute; reply: null };
  "route/remove": { params: RemoveRoute; reply: null };
  "routes/import": { params: ImportRoutes; reply: Array<string> };
  "image/save": { params: SaveImage; reply: Image };
  "shell/run": { params: RunShell; reply: ShellExit };
  "shell/tell": { params: TellOfShell; reply: null };
  "skills/list": { params: ListSkills; reply: Array<CommandInfo> };
  "context/measure": { params: MeasureContext; reply: Array<ContextShare> };
  "changes/read": { params: ReadChanges; reply: Array<FileChange> };
  "file/read": { params: ReadText; reply: string | null };
  "file/replace": { params: ReplaceFile; reply: null };
  "agent/tell": { params: TellAgent; reply: null };
  "agent/move": { params: MoveAgent; reply: null };
  "worktree/create": { params: CreateWorktree; reply: string };
  "mcp/list": { params: ListMcpServers; reply: Array<McpServer> };
  "mcp/start": { params: StartMcpServer; reply: null };
  "mcp/stop": { params: StopMcpServer; reply: null };
  "plugins/list": { params: ListPlugins; reply: Array<Plugin> };
  "plugin/change": { params: ChangePlugin; reply: null };
  "route/sign-in": { params: SignIn; reply: boolean };
  "key/check": { params: CheckKey; reply: Key | null };
  "key/store": { params: StoreKey; reply: null };
}

export interface Notifications {
  "run/output": { params: RunOutput; reply: null };
  "session/opened": { params: Opened; reply: null };
  "session/event": { params: SessionEvent; reply: null };
  "session/delta": { params: Delta; reply: null };
  "session/status": { params: Status; reply: null };
  "session/projection": { params: Projection; reply: null };
  "changes/recorded": { params: TurnChanges; reply: null };
  "sign-in/notice": { params: SignInNotice; reply: null };
  "shell/environment": { params: Environment; reply: null };
  "settings/changed": { params: Configuration; reply: null };
  "shell/started": { params: ShellStarted; reply: null };
  "shell/ended": { params: ShellEnded; reply: null };
  "shell/returned": { params: ShellReturned; reply: null };
  "shell/output": { params: ShellOutput; reply: null };
  "job/output": { params: JobOutput; reply: null };
  "job/changed": { params: JobChanged; reply: null };
  "child/started": { params: ChildStarted; reply: null };
  "child/ended": { params: ChildEnded; reply: null };
  "workflow/event": { params: WorkflowEvent; reply: null };
  "workflow/log": { params: WorkflowLog; reply: null };
}

export interface Requests {
  "ask/approval": { params: Approval; reply: Verdict };
  "ask/questions": { params: Questions; reply: Array<Answer> | null };
  "sign-in/prompt": { params: SignInPrompt; reply: string | null };
  "tool/call": { params: ToolCall; reply: ToolAnswer };
  "run/started": { params: RunStarted; reply: null };
  "run/ended": { params: RunEnded; reply: ToolAnswer };
  "settings/complaints": { params: Configuration; reply: { [key in string]: string } };
  "web/request": { params: WebRequest; reply: WebResponse };
  "web/next": { params: NextUpdate; reply: Update };
}

export type AddRoute = { provider: string, keyName: string, key: Secret,
/**
 * `None` for a provider in Harness's own catalogue.
 */
server: Server | null, };

export type Answer = { id: string, selected: Array<string>, custom: string | null, };

export type Approval = { session: SessionId, tool: string,
/**
 * The call's own event has the arguments.
 */
call: CallId | null, reason: string | null, };

export type AttachBoards = Record<symbol, never>;

export type CallId = string;

export type CancelTurn = { session: SessionId, };

export type ChangePlugin = {
/**
 * For `Install`, anything that pnpm takes.
 */
name: string, change: PluginChange, };

export type ChangeSetting = { key: string, value: unknown, };

export type ChangedFile = {
/**
 * Absolute.
 */
path: string, display: string, added: number, deleted: number,
/**
 * SHA-1 of the text that the turn left. None if it left no text.
 */
digest: string | null, };

export type CheckKey = { provider: string, };

export type CheckSandbox = Record<symbol, never>;

export type ChildEnded = { child: SessionId, stopReason: string,
/**
 * The final message of a child that has no session.
 */
message: string | null, time: number, };

export type ChildLog = { cwd: string,
/**
 * Whether it is known where the inherited events end. If not, none are given.
 */
boundaryKnown: boolean,
/**
 * What the events before `latest` say of its identity, turns, routes and usage.
 */
earlier: unknown[], latest: Array<Presented>,
/**
 * The events that tell of the work that it started, where its log is read from disk.
 */
work: unknown[], };

export type ChildStarted = { parent: SessionId, child: SessionId,
/**
 * The name under which its provider is registered.
 */
backend: string, time: number,
/**
 * `None` unless it is a local Agent.
 */
log: ChildLog | null, };

export type Choice = { label: string, description: string | null, };

export type Chunk = { text: string,
/**
 * `stdout` or `stderr` for a shell command.
 */
channel: string | null,
/**
 * Output of this channel just before this chunk was lost.
 */
gapBefore: boolean, };

export type CloseSession = { session: SessionId, };

export type CommandInfo = { name: string, description: string, hint: string | null, };

export type Configuration = { values: Record<string, unknown>,
/**
 * Whether Harness's Settings service is there to save a change.
 */
writable: boolean,
/**
 * Whether its Storage service is there.
 */
hasStorage: boolean, };

export type ContextShare = {
/**
 * An event's type.
 */
kind: string,
/**
 * For a message in the user's role, its source's kind.
 */
source: string | null, tokens: number, };

export type CreateWorktree = { session: SessionId, name: string | null, };

export type Delivery = "queue" | "steer";

export type Delta = { session: SessionId,
/**
 * The position of the block in its message.
 */
block: number, kind: DeltaKind,
/**
 * For a call, more of its arguments.
 */
text: string,
/**
 * For a call, the tool's name where DSH has given it.
 */
tool: string | null, };

export type DeltaKind = "text" | "reasoning" | "call" | "end";

export type Diagnose = { session: SessionId,
/**
 * Without one, the route of the session's latest request.
 */
route: Route | null, system: string, prompt: string, };

export type DirectoryEntry = { name: string, kind: PathKind, };

export type DiscoverModels = { baseUrl: string, key: Secret, };

export type Environment = { variables: { [key in string]: string }, };

export type FileChange = {
/**
 * False for a binary file and for one over 2 MiB.
 */
isText: boolean, existed: boolean, exists: boolean, hunks: Array<Hunk>, };

export type FindBoard = { session: SessionId, };

export type Greeting = { protocol: number,
/**
 * Older releases do not report it.
 */
dshVersion: string | null,
/**
 * The seams that the plugin declares and found, as `service.member`.
 */
seams: Array<string>,
/**
 * Those that it declares and did not find.
 */
missing: Array<string>, };

export type Hello = Record<symbol, never>;

export type Hunk = { oldStart: number, newStart: number,
/**
 * Each starts with a space, `+` or `-`.
 */
lines: Array<string>, };

export type Image = { name: string,
/**
 * Harness's reference to the stored image.
 */
attachment: unknown, };

export type ImportRoutes = { profile: string, };

export type JobChanged = { owned: boolean, job: unknown, };

export type JobId = string;

export type JobOutput = { session: SessionId, job: JobId, chunks: Array<Chunk>,
/**
 * As they were when the chunks were read.
 */
spills: Spills, };

export type Key = { name: string, configured: boolean, };

export type ListDirectory = { path: string, };

export type ListMcpServers = Record<symbol, never>;

export type ListModels = Record<symbol, never>;

export type ListPlugins = Record<symbol, never>;

export type ListRoutes = Record<symbol, never>;

export type ListSessions = Record<symbol, never>;

export type ListSkills = { session: SessionId, };

export type ListTurns = { session: SessionId, };

export type LoadCards = { session: SessionId, };

export type McpServer = { name: string, tools: Array<string>,
/**
 * Why it last failed to connect.
 */
failure: string | null, };

export type MeasureContext = { session: SessionId, };

export type Message = { text: string, images: Array<Image>, };

export type Model = { id: string, name: string, reasoningEfforts: Array<string>, };

export type ModelAnswer = { text: string,
/**
 * The model ran out of tokens.
 */
isCut: boolean, };

export type MoveAgent = { session: SessionId, directory: string, };

export type NextUpdate = { session: SessionId, after: number | null,
/**
 * Whether the snapshot has more than the session's own cards.
 */
wholeProject: boolean,
/**
 * The page gets more than the snapshot.
 */
forPage: boolean, };

export type OpenSession = { cwd: string, origin: Origin, };

export type Opened = { session: SessionId, cwd: string,
/**
 * The session in an older log format that this one continues.
 */
copyOf: SessionId | null, route: Route, running: boolean, commands: Array<CommandInfo>, presets: Array<Preset>, projections: Record<string, unknown>,
/**
 * The latest turns.
 */
history: Array<Presented>,
/**
 * The events of the whole log that tell of children, background jobs and workflows.
 */
work: unknown[], };

export type Origin = "new" | { "resume": SessionId } | { "fork": [SessionId, number] };

export type PathInfo = { kind: PathKind, size: number, };

export type PathKind = "file" | "directory" | "symlink" | "other";

export type Plugin = { name: string, enabled: boolean,
/**
 * Whether it may be switched off.
 */
optional: boolean,
/**
 * Harness's code for why it cannot be used.
 */
failure: string | null, };

export type PluginChange = "enable" | "disable" | "install" | "remove";

export type Presented = { event: unknown, card: unknown, };

export type Preset = { name: string, description: string,
/**
 * Whether commands stay in the sandbox and Harness still asks before it lets one out.
 */
isSandboxed: boolean, };

export type Projection = { session: SessionId, key: string, value: unknown, };

export type Prompt = { session: SessionId, message: Message, delivery: Delivery, };

export type PromptChild = { parent: SessionId, child: SessionId, text: string, delivery: Delivery, };

export type Provider = { id: string, name: string,
/**
 * Empty until the provider has a key.
 */
models: Array<Model>, };

export type Question = { id: string, question: string, header: string | null,
/**
 * Markdown, such as the plan under review.
 */
detail: string | null, options: Array<Choice>, multiSelect: boolean, };

export type Questions = { session: SessionId, questions: Array<Question>, };

export type ReadBytes = { path: string, offset: number, length: number, };

export type ReadChanges = { session: SessionId, seq: number, };

export type ReadChild = { child: SessionId, };

export type ReadEvents = { session: SessionId, from: number, to: number, };

export type ReadProvenance = { session: SessionId, };

export type ReadText = { path: string, };

export type ReadTitles = { sessions: Array<SessionId>, };

export type ReadVariable = { name: string, };

export type RemoveRoute = { provider: string, };

export type RenameSession = { session: SessionId, title: string, };

export type ReplaceFile = { session: SessionId, path: string, old: string | null, new: string | null, };

export type ResolvePath = { path: string, };

export type RootSession = { session: SessionId, directory: string, };

export type Route = { provider: string, model: string, reasoningEffort: string | null, };

export type RouteSetup = { provider: string, name: string, active: boolean,
/**
 * Whether the user can add and remove it.
 */
optional: boolean, keyName: string | null,
/**
 * What Harness calls its sign-in with an account, if it has one.
 */
signIn: string | null,
/**
 * Whether that is the only way in.
 */
hasNoKeys: boolean, };

export type RunCommand = { session: SessionId, line: string, };

export type RunEnd = { "kind": "exited", code: number, } | { "kind": "killed", signal: string, } | { "kind": "timedOut", millis: number, } | { "kind": "abandoned" };

export type RunEnded = { run: number, end: RunEnd, };

export type RunOutput = { run: number, chunk: Chunk, };

export type RunShell = { command: ShellCommand, };

export type RunStarted = { run: number, command: ShellCommand, };

export type SaveImage = { session: SessionId, path: string, mediaType: string, };

export type SearchHit = { session: SessionId, snippet: string, };

export type SearchSessions = { query: string,
/**
 * Only those started in this directory.
 */
cwd: string | null, };

export type Secret = string;

export type SelectModel = { session: SessionId, route: Route,
/**
 * Whether new sessions start with it too.
 */
asDefault: boolean, };

export type Server = { baseUrl: string, models: Array<string>, };

export type SessionEvent = { session: SessionId, presented: Presented, };

export type SessionId = string;

export type SessionProvenance = {
/**
 * Where the session started. Its events may move it.
 */
cwd: string, profile: string,
/**
 * The events that a [`Surface`](crate::log::Surface) needs, each as JSON text.
 */
rows: Array<string>, };

export type SessionSummary = { id: SessionId, cwd: string, createdAt: number,
/**
 * The session that this one is a fork or a copy of.
 */
parent: SessionId | null, };

export type ShellCommand = {
/**
 * The top-level session, also when one of its children runs the command.
 */
session: SessionId,
/**
 * Where that session works now.
 */
sessionDirectory: string, line: string, directory: string, };

export type ShellEnded = { job: JobId, end: unknown, };

export type ShellExit = { code: number | null, signal: string | null, };

export type ShellOutput = { chunks: Array<Chunk>, spills: Spills, };

export type ShellReturned = { command: ShellCommand, result: unknown, };

export type ShellStarted = { job: JobId, command: ShellCommand,
/**
 * It was already running when dshlens attached.
 */
joinedLate: boolean, };

export type SidecarHello = { version: string, protocol: number, };

export type SidecarReady = Record<symbol, never>;

export type SignIn = { provider: string, };

export type SignInNotice = { message: string, url: string | null, code: string | null, };

export type SignInOption = { id: string, label: string, };

export type SignInPrompt = { message: string, options: Array<SignInOption>, };

export type Spills = { stdout: string | null, stderr: string | null, };

export type StartMcpServer = { config: { serverName: string }, };

export type StatPath = { path: string, followLink: boolean, };

export type Status = { session: SessionId, running: boolean, };

export type StopChild = { parent: SessionId, child: SessionId, };

export type StopJob = { owner: SessionId, job: JobId, };

export type StopMcpServer = { name: string, };

export type StoreKey = { name: string, value: Secret, };

export type TellAgent = { session: SessionId, summary: string, text: string, };

export type TellOfShell = { session: SessionId, summary: string, text: string, };

export type ToolAnswer = {
/**
 * What the model reads.
 */
text: string,
/**
 * For the tool's view. The model does not get it, but DSH logs it and may upload the log.
 */
meta: unknown, };

export type ToolCall = {
/**
 * The session of the agent that calls, which may be a child.
 */
session: SessionId,
/**
 * Where that session works now.
 */
directory: string, tool: string,
/**
 * As the model wrote them: nothing has checked them against the tool's schema.
 */
arguments: unknown, };

export type TurnChanges = { session: SessionId, turn: number,
/**
 * The event that names this record.
 */
seq: number,
/**
 * The first 500.
 */
files: Array<ChangedFile>, total: number, added: number, deleted: number, };

export type TurnSummary = { turn: number,
/**
 * Its events are `from..to`.
 */
from: number, to: number,
/**
 * The start of the user's prompt. A finished job or child starts a turn without one.
 */
prompt: string | null, calls: number, };

export type Unqueue = { session: SessionId, message: string, };

export type Update = { revision: number,
/**
 * JSON on one line.
 */
text: string, };

export type Verdict = "allow" | "reject";

export type WebRequest = { method: string,
/**
 * What follows `/api/dshlens/`, not yet decoded.
 */
path: string,
/**
 * The parameter `scope` of the query.
 */
scope: string | null, body: string, };

export type WebResponse = { "kind": "json", status: number, body: string, allow: string | null, } | { "kind": "events", session: SessionId, wholeProject: boolean, };

export type WorkflowEvent = { event: unknown, };

export type WorkflowLog = { run: string, text: string,
/**
 * Lines just before these were lost.
 */
gapBefore: boolean, };
