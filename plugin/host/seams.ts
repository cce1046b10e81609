// Every part of DSH that the plugin uses. DSH ships no declarations for the tested release, so
// these are ours; the handshake reports which of them exist, and a test holds them against real DSH.

import type { IncomingMessage, ServerResponse } from "node:http";
import type { Duplex } from "node:stream";

export type Disposer = () => void;

import type { ExtensionServices, Logger } from "./extension-seams.ts";

export interface Context {
  logger: Logger;
  get<K extends keyof AnyServices>(name: K): AnyServices[K] | undefined;
  get(name: "appExit"): ((code: number) => void) | undefined;
  get(name: "profileContext"): { name: string; home: string; dir: string } | undefined;
  on<K extends keyof Events>(name: K, listener: Events[K], options?: { global: true }): Disposer;
  effect(start: () => () => unknown): void;
  /** A context in which this service is private. */
  isolate(service: string): Context;
  plugin(plugin: unknown, config?: object): PromiseLike<unknown> & { dispose(): unknown };
  /** Runs `start` whenever these services are all there, and undoes its effects when one goes. */
  inject(services: string[], start: (scope: Context) => void): void;
}

export interface Events {
  "session/event": (session: Session, event: SessionEvent) => void;
  "agent/status": (change: { agent: Agent; status: Agent["status"] }) => void;
  "agent/assistant-stream": (stream: { agent: Agent; frame: StreamFrame }) => void;
  "agent/pre-step": (step: unknown, next: () => Promise<unknown>) => Promise<unknown>;
  "tools/execute": (execution: ToolExecution, next: () => Promise<unknown>) => Promise<unknown>;
  "tools/result": (execution: ToolExecution, result: { value?: unknown }) => void;
  "credentials/reference-updated": (name: string) => void;
  "loader/volatile-update": () => void;
  "subagent/start": (this: unknown, run: SubagentRun) => void;
  "subagent/end": (run: SubagentRun & SubagentEnd) => void;
  "workflow/start": (run: WorkflowRun) => void;
  "workflow/phase": (run: WorkflowRun, title: string) => void;
  "workflow/log": (run: WorkflowRun, line: string) => void;
  "workflow/agent-start": (run: WorkflowRun, member: object) => void;
  "workflow/end": (run: WorkflowRun, end: object) => void;
  "approval/request": (request: ApprovalRequest) => Promise<ApprovalOutcome>;
  "user-questions/request": (request: QuestionRequest) => Promise<{ answers: QuestionAnswer[] }>;
}

export interface Services {
  loader: {
    await(): Promise<void>;
    import<K extends keyof AnyModules>(name: K): Promise<AnyModules[K]>;
    entries(): Iterable<{
      options: { id: string; name?: string; config?: unknown };
      fiber?: { config?: unknown; dispose(): unknown };
    }>;
  };
  agents: {
    create(options: AgentSetup & NewSession): Promise<Handle>;
    resume(options: AgentSetup & { resumeSessionId: string }): Promise<Handle>;
    get(id: string): Agent | undefined;
  };
  agentDefaultModel: {
    currentSelection(): Selection;
    saveSelection(selection: Selection): Promise<void>;
  };
  tools: {
    get(name: string, agent: Agent | undefined): Tool | undefined;
    schemas(): { name: string }[];
    register<V>(tool: ToolDefinition<V>): Disposer;
    execute(call: Omit<ToolExecution, "token">): Promise<ToolResult>;
  };
  sessionProjections: {
    snapshot(session: Session): { values: Record<string, unknown> };
    onChanged(listener: (session: Session, key: string, value: unknown) => void): Disposer;
  };
  fs: FileSystem;
  jobs: {
    events: { subscribe(filter: { owners: "all" }, listener: (event: JobEvent) => void): Disposer };
    get(job: string, owner: string | undefined): { output: { spillPaths?: string[] } };
    readAt(job: string, from: number, owner: string | undefined): JobRead;
    kill(job: string, owner: string, reason: string): unknown;
  };
  subagents: {
    interrupt(child: string, authority: { kind: "user"; parentSessionId: string }): void;
    drainChildren(parent: Agent, children: string[]): Promise<void>;
    drainDescendants(parents: Agent[]): Promise<void>;
    prompt(followUp: FollowUp, signal: AbortSignal): Promise<unknown>;
  };
  commands: {
    list(agent: Agent): { name: string; description: string; input?: { hint?: string } }[];
    execute(agent: Agent, line: string, files: [], signal: AbortSignal): Promise<unknown>;
  };
  llm: {
    listProviders(): { id: string; name: string }[];
    listConfigurableProviders(): ConfigurableProvider[];
    discoverModels(
      settingsNs: string,
      server: { baseURL: string; api: string; apiKey: string },
      signal: AbortSignal,
    ): Promise<DiscoveredModel[]>;
    listModels(provider: string): Promise<{ id: string; name: string }[]>;
    resolveModelInfo(provider: string, model: string): Promise<ModelInfo>;
    stream(request: LlmRequest): AsyncIterable<LlmChunk>;
  };
  storageDomain: { open(domain: DomainSpec): Promise<Domain> };
  workingDirectory: {
    get(session: Session): string;
    set(agent: Agent, path: string, signal: AbortSignal): Promise<string>;
  };
  credentials: {
    describe(name: string): Promise<{ configured: boolean }>;
    resolve(name: string): Promise<{ value: string } | undefined>;
    set(name: string, value: string): Promise<void>;
  };
  sessionQuery: {
    listSessions(): Promise<{ header: SessionHeader; formatStatus?: string }[]>;
    searchSessions(search: {
      query: string;
      sessionFilters: { kind: "cwd"; values: string[] }[];
      cursor: string | undefined;
    }): Promise<{
      items: { header: SessionHeader; bestMatch: { snippet: string } }[];
      nextCursor?: string;
    }>;
    filterEvents(
      id: string,
      filters: { kind: "text"; text: string }[],
    ): Promise<{ text: string }[]>;
    readSession(id: string): Promise<StoredSession>;
    readTitleSnapshots(ids: string[]): Promise<{ value?: { title?: { title: string } } }[]>;
  };
  settings: {
    writable: boolean;
    update(namespace: string, patch: object): Promise<void>;
    mutate(namespace: string, operations: { op: "unset"; path: string[] }[]): Promise<void>;
  };
  sessions: { list(): Session[]; flush(session: Session): Promise<unknown> };
  sessionTitle: { rename(session: Session, title: string): { title: string } };
  attachments: {
    saveImage(image: { data: Uint8Array; mediaType: string; name: string }): Promise<Attachment>;
  };
  skills: {
    list(lookup: {
      cwd: string;
      scope: Agent;
    }): Promise<{ name: string; description: string; invocation?: { userInvocable?: boolean } }[]>;
  };
  tokenMeter: { measure(session: Session): { nodes: { seq: number; tokens: number }[] } };
  shell: {
    /** Unset where commands are not confined by the sandbox policy. */
    sandboxMode: string | undefined;
    resolve(request: ShellRequest): unknown;
    execute(resolved: unknown): Promise<ShellProcess>;
  };
  sandboxPolicy: { resolve(scope: { session: Session }): unknown };
  sandbox: {
    confine(argv: string[], policy: { mode: "read-only"; workspaceRoot: string }): Promise<unknown>;
  };
}

export interface Modules {
  "@deepseek-ai/dsh-agent": {
    installModelSelection(agentContext: Context, selection: { current: Selection }): void;
  };
  "@deepseek-ai/dsh-app-boot": {
    getDshRuntimeVersion(): string;
    loadOptionalPatches(
      program: string,
      file: string,
    ): { id?: string; config?: object }[] | undefined;
  };
  "@deepseek-ai/dsh-session": {
    buildForkSeed(events: SessionEvent[], last: number): SessionEvent[];
  };
  "@deepseek-ai/dsh-llm": {
    createUserMessage(message: { content: Block[]; source: MessageSource }): UserMessage;
    AssistantStreamAccumulator: unknown;
  };
  "@deepseek-ai/dsh-scope": { carrierKeyOf(listenersThis: unknown): Agent | undefined };
  "@deepseek-ai/dsh-user-questions": {
    UserQuestionError: new (message: string, code: string) => Error;
  };
}

/** The compiler keeps this table equal to the declarations above. */
export const SEAMS: {
  [S in keyof (Services & Modules)]: Record<keyof (Services & Modules)[S], 1>;
} = {
  loader: { await: 1, import: 1, entries: 1 },
  agents: { create: 1, resume: 1, get: 1 },
  agentDefaultModel: { currentSelection: 1, saveSelection: 1 },
  tools: { get: 1, schemas: 1, register: 1, execute: 1 },
  sessionProjections: { snapshot: 1, onChanged: 1 },
  fs: { resolve: 1, processPath: 1, stat: 1, lstat: 1, listDir: 1, readByteRange: 1, writeText: 1 },
  jobs: { events: 1, readAt: 1, get: 1, kill: 1 },
  subagents: { interrupt: 1, drainChildren: 1, drainDescendants: 1, prompt: 1 },
  commands: { list: 1, execute: 1 },
  llm: {
    listProviders: 1,
    listConfigurableProviders: 1,
    listModels: 1,
    resolveModelInfo: 1,
    stream: 1,
    discoverModels: 1,
  },
  storageDomain: { open: 1 },
  workingDirectory: { get: 1, set: 1 },
  credentials: { describe: 1, resolve: 1, set: 1 },
  sessionQuery: {
    listSessions: 1,
    filterEvents: 1,
    readSession: 1,
    searchSessions: 1,
    readTitleSnapshots: 1,
  },
  settings: { writable: 1, update: 1, mutate: 1 },
  sessions: { list: 1, flush: 1 },
  sessionTitle: { rename: 1 },
  attachments: { saveImage: 1 },
  skills: { list: 1 },
  tokenMeter: { measure: 1 },
  shell: { sandboxMode: 1, resolve: 1, execute: 1 },
  sandboxPolicy: { resolve: 1 },
  sandbox: { confine: 1 },
  "@deepseek-ai/dsh-agent": { installModelSelection: 1 },
  "@deepseek-ai/dsh-app-boot": { getDshRuntimeVersion: 1, loadOptionalPatches: 1 },
  "@deepseek-ai/dsh-session": { buildForkSeed: 1 },
  "@deepseek-ai/dsh-llm": { createUserMessage: 1, AssistantStreamAccumulator: 1 },
  "@deepseek-ai/dsh-scope": { carrierKeyOf: 1 },
  "@deepseek-ai/dsh-user-questions": { UserQuestionError: 1 },
};

/** Only the Web UI has these. */
export interface WebServices {
  webServer: {
    register(route: {
      kind: "prefix";
      path: string;
      handler(request: IncomingMessage, response: ServerResponse): Promise<void>;
    }): Disposer;
    registerUpgrade(route: {
      path: string;
      handler(request: IncomingMessage, socket: Duplex): void;
    }): Disposer;
  };
  connection: { requestRejection(request: IncomingMessage): number | undefined };
  workspaceRegistry: { list(): { path: string }[] };
}

export const WEB_SEAMS: { [S in keyof WebServices]: Record<keyof WebServices[S], 1> } = {
  webServer: { register: 1, registerUpgrade: 1 },
  connection: { requestRejection: 1 },
  workspaceRegistry: { list: 1 },
};

/** The plugin mounts terminals at their first use, so the handshake does not look for them. */
export type AnyServices = Services & WebServices & ExtensionServices & { terminals: Terminals };

export type AnyModules = Modules & {
  "@deepseek-ai/dsh-terminal": { TerminalSessionService: unknown };
  "@deepseek-ai/dsh-terminal-bash": unknown;
  "@deepseek-ai/dsh-mcp-client": unknown;
};

export interface Terminals {
  listBackends(): string[];
  spawn(
    owner: Agent,
    terminal: { type: string; cwd: string },
    signal: AbortSignal,
  ): Promise<{ sessionId: string }>;
  startSend(owner: Agent, id: string, input: { text: string; submit: boolean }): TerminalSend;
  kill(owner: Agent, id: string, reason: string): Promise<boolean>;
}

export interface TerminalSend {
  readOutput(): { delta: string; truncated: boolean };
  done: Promise<{
    waitReason: string;
    sessionStatus:
      | { kind: "running" }
      | { kind: "exited"; exitCode: number | null; signal: string | null };
  }>;
}

export interface Selection {
  provider: string;
  model: string;
  reasoningEffort?: string;
}

export interface ConfigurableProvider {
  provider: string;
  displayName: string;
  settingsNs: string;
  settingsPath: string[];
}

export interface DiscoveredModel {
  id: string;
  contextWindow?: number;
}

export interface ModelInfo {
  inputModalities?: string[];
  reasoning?: { efforts: { id: string }[] };
}

export interface LlmRequest extends Selection {
  system: string;
  messages: { role: "user"; content: Block[] }[];
  maxTokens: number;
  signal: AbortSignal;
}

export interface LlmChunk {
  type: string;
  text?: string;
  reason?: { kind: string; failure?: { message: string } };
}

export interface DomainSpec {
  name: string;
  version: number;
  layout: "per-record";
  tables: Record<string, { valueSchema: object }>;
}

export interface Domain {
  table(name: string): {
    entries(): Iterable<[string, unknown]>;
    put(key: string, value: unknown): Promise<void>;
    delete(key: string): Promise<boolean>;
  };
  close(): Promise<void>;
}

export interface AgentSetup {
  agentOptions: Selection;
  setup(agentContext: Context): void;
}

export interface NewSession {
  sessionId: string;
  meta: { cwd: string; parentSession?: string; isSeeded?: boolean };
  seed?: SessionEvent[];
  inheritedEventCount?: number;
}

export interface Handle {
  agent: Agent;
  dispose(): Promise<void>;
}

export interface Agent {
  id: string;
  session: Session;
  status: "idle" | "running";
  options: Selection;
  inbox: {
    nextTurn: UserMessage[];
    nextStep: UserMessage[];
    remove(message: string): boolean;
    clear(): void;
  };
  inject(message: UserMessage): void;
  followup(message: UserMessage): void;
  steer(message: UserMessage): void;
  cancel(reason: { kind: "user" }, options: { keepInbox: boolean }): void;
}

/** What a live session and a stored one have in common. */
export interface Log {
  id: string;
  header: SessionHeader;
  /** The number of events. */
  seq: number;
  eventAt(seq: number): SessionEvent | undefined;
  inheritedEventCount?: number | undefined;
}

export interface StoredSession {
  session: SessionHeader;
  inheritedEventCount?: number;
  events: SessionEvent[];
}

export interface Session extends Log {
  requestHeader():
    | { config: Selection; adapterDefaults?: { reasoningEffort?: boolean } }
    | undefined;
}

export interface SessionHeader {
  id: string;
  cwd?: string;
  createdAt: number;
  origin?: string;
  parentSession?: string;
  isSeeded?: boolean;
}

export interface SessionEvent {
  type: string;
  seq: number;
  time: number;
  surfaceOp?: "append" | object;
  data: Record<string, unknown>;
  sourceEventSeqs?: number[];
}

export type Block = { type: "text"; text: string } | { type: "image"; attachment: Attachment };

export interface Attachment {
  name?: string;
}

export interface MessageSource {
  kind: string;
  form?: "notice";
  summary?: string;
}

export interface UserMessage {
  id: string;
  content: Block[];
  source: MessageSource;
}

export interface ShellRequest {
  command: string;
  workdir: string;
  sandboxPolicy: unknown;
  onExpiry: "none";
  signal: AbortSignal;
}

export interface ShellProcess {
  done: Promise<void>;
  exitCode: number | null;
  signal: string | null;
  observed: Record<"stdout" | "stderr", { readFrom(offset: number): ShellRead }>;
}

export interface ShellRead {
  text: string;
  nextOffset: number;
  /** The start of what was asked for has left DSH's memory. */
  lossy: boolean;
  spillPath?: string;
}

export type StreamFrame = { attemptId: string } & (
  | { type: "start" | "end" }
  | {
      type: "chunk";
      chunk: { type: string; index: number; text?: string; name?: string; argumentsDelta?: string };
    }
);

export interface FileSystem {
  resolve(path: string): Promise<FileTarget>;
  processPath(target: FileTarget): string;
  stat(target: FileTarget): Promise<FileInfo | undefined>;
  lstat(path: string): Promise<FileInfo | undefined>;
  listDir(target: FileTarget): Promise<(FileInfo & { name: string; target: FileTarget })[]>;
  readByteRange(target: FileTarget, range: { offset: number; length: number }): Promise<Uint8Array>;
  writeText(
    target: FileTarget,
    text: string,
    expected: { kind: "createIfAbsent" } | { kind: "replaceIfVersion"; version: unknown },
    signal: AbortSignal,
    policy: unknown,
  ): Promise<unknown>;
}

export interface FileTarget {
  targetKey: string;
}

export interface FileInfo {
  type: "file" | "directory" | "symlink" | "other";
  size?: number;
  version?: unknown;
}

export interface Tool {
  presentCall?(args: unknown): unknown;
  presentResult?(args: unknown, result: unknown): unknown;
}

export interface ToolDefinition<V> extends Tool {
  name: string;
  description: string;
  parameters: object;
  output: {
    schema: object;
    render(args: unknown, value: V): Block[];
    presentationMeta(args: unknown, value: V): unknown;
  };
  isConcurrencySafe?(args: unknown): boolean;
  execute(args: unknown, execution: ToolExecution): Promise<V>;
}

export interface ToolExecution {
  name: string;
  callId: string;
  rootCallId: string;
  token: unknown;
  /** The token of the execution that made this call, if a tool did. */
  parent?: unknown;
  arguments: unknown;
  agent?: Agent;
  signal: AbortSignal;
}

export interface ToolResult {
  error?: { message: string };
}

export type JobEvent =
  | { type: "output"; id: string; owner?: string }
  | {
      type: "registered" | "progress" | "stopping" | "settled" | "removed";
      job: JobView;
      cause?: string;
    };

export interface JobView {
  id: string;
  status: string;
  detail?: string;
  owner?: string;
}

export interface SubagentRun {
  id: string;
  provider: string;
  local: boolean;
}

export interface SubagentEnd {
  stopReason: string;
  lastAssistantMessage?: Block[];
}

export interface FollowUp {
  requestId: string;
  parentSessionId: string;
  childSessionId: string;
  mode: "continuable";
  delivery: "queue" | "steer";
  content: Block[];
}

export interface WorkflowRun {
  id: string;
  meta: { name: string; description?: string };
}

export interface JobRead {
  chunks: { text: string; channel?: string; gapBefore?: boolean }[];
  next: number;
  lossy: boolean;
}

export interface ApprovalRequest {
  agent: Agent;
  toolName: string;
  callId?: string;
  reason?: string;
  displayReason?: { en?: string };
  signal?: AbortSignal;
}

export type ApprovalOutcome = "allowed-once" | "rejected" | "cancelled";

export interface QuestionRequest {
  agent?: Agent;
  signal?: AbortSignal;
  questions: {
    id: string;
    question: string;
    header?: string;
    detail?: string;
    options?: { label: string; description?: string }[];
    multiSelect?: boolean;
  }[];
}

export interface QuestionAnswer {
  id: string;
  selected: string[];
  custom?: string;
}
