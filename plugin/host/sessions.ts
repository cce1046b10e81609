// The sessions that the terminal has open.

import { randomUUID } from "node:crypto";
import type { CommandInfo, OpenSession, Preset, Route } from "../generated/protocol.ts";
import { eventsOf, latestTurns } from "./history.ts";
import type { Peer } from "./peer.ts";
import type {
  Agent,
  Context,
  Handle,
  NewSession,
  Selection,
  Session,
  SessionEvent,
  SessionHeader,
} from "./seams.ts";
import { load, need } from "./services.ts";
import { listSkills } from "./skills.ts";
import { workEvents } from "./work-log.ts";

export interface OpenedSession extends Handle {
  selection: { current: Selection };
}

export class Sessions {
  readonly #ctx: Context;
  readonly #peer: Peer;
  readonly #open = new Map<string, OpenedSession>();

  constructor(ctx: Context, peer: Peer) {
    this.#ctx = ctx;
    this.#peer = peer;
    peer.serve("session/open", (params) => this.#openFrom(params));
    peer.serve("session/close", async ({ session }) => {
      const opened = this.get(session);
      this.#open.delete(session);
      // Disposing of an agent ends its jobs, but would leave its children running unseen.
      try {
        await ctx.get("subagents")?.drainDescendants([opened.agent]);
      } finally {
        await opened.dispose();
      }
    });
  }

  get(id: string): OpenedSession {
    const opened = this.#open.get(id);
    if (opened === undefined) throw new Error(`session ${id} is not open`);
    return opened;
  }

  /** Lends a session to `use`, opening it for that long if need be. */
  async borrow<T>(id: string, use: (agent: Agent) => T): Promise<T> {
    const open = this.#open.get(id);
    if (open) return use(open.agent);
    const opened = await this.#start({ resumeSessionId: id });
    try {
      return use(opened.agent);
    } finally {
      await opened.dispose();
    }
  }

  async #openFrom({ cwd, origin }: OpenSession): Promise<void> {
    let opened: OpenedSession;
    let copyOf: string | null = null;
    if (origin === "new") {
      opened = await this.#start({ sessionId: newId(), meta: { cwd } });
    } else if ("fork" in origin) {
      const source = this.get(origin.fork[0]);
      const { session } = source.agent;
      const events = eventsOf(session, 0, origin.fork[1]);
      // The next prompt is queued between two turns, and is no part of the fork.
      const turns = events.slice(0, events.findLastIndex(({ type }) => type === "turn/end") + 1);
      opened = await this.#copy(session.header, turns);
      opened.agent.inbox.clear();
      opened.selection.current = source.selection.current;
    } else {
      opened = await this.#start({ resumeSessionId: origin.resume }).catch(
        async (error: unknown) => {
          if (!(await this.#isOlderFormat(origin.resume))) throw error;
          const { session, events } = await need(this.#ctx, "sessionQuery").readSession(
            origin.resume,
          );
          copyOf = origin.resume;
          return this.#copy(session, events);
        },
      );
    }
    this.#announce(opened, copyOf, await listSkills(this.#ctx, opened.agent).catch(() => []));
  }

  /** DSH reads these, and cannot resume them. */
  async #isOlderFormat(id: string): Promise<boolean> {
    const listed = (await this.#ctx.get("sessionQuery")?.listSessions()) ?? [];
    return listed.some(
      ({ header, formatStatus }) => header.id === id && formatStatus === "migration-required",
    );
  }

  async #copy(parent: SessionHeader, events: SessionEvent[]): Promise<OpenedSession> {
    const meta = { cwd: parent.cwd ?? process.cwd() };
    if (events.length === 0) return this.#start({ sessionId: newId(), meta });
    const { buildForkSeed } = await load(this.#ctx, "@deepseek-ai/dsh-session");
    return this.#start({
      sessionId: newId(),
      meta: { ...meta, parentSession: parent.id, isSeeded: true },
      seed: buildForkSeed(events, events.length - 1),
      inheritedEventCount: events.length,
    });
  }

  async #start(source: NewSession | { resumeSessionId: string }): Promise<OpenedSession> {
    const { installModelSelection } = await load(this.#ctx, "@deepseek-ai/dsh-agent");
    const agents = need(this.#ctx, "agents");
    const selection = { current: need(this.#ctx, "agentDefaultModel").currentSelection() };
    const options = {
      agentOptions: selection.current,
      setup: (agentContext: Context): void => void installModelSelection(agentContext, selection),
    };
    const handle = await ("sessionId" in source
      ? agents.create({ ...options, ...source })
      : agents.resume({ ...options, ...source }));
    const last = lastSelection(handle.agent.session);
    const routes = this.#ctx.get("llm")?.listProviders() ?? [];
    if (last && routes.some(({ id }) => id === last.provider)) selection.current = last;
    return { agent: handle.agent, dispose: () => handle.dispose(), selection };
  }

  /** Synchronous, so that no event falls between this snapshot and the notifications after it. */
  #announce(opened: OpenedSession, copyOf: string | null, skills: CommandInfo[]): void {
    const { agent, selection } = opened;
    this.#open.set(agent.id, opened);
    const commands = this.#ctx.get("commands")?.list(agent) ?? [];
    this.#peer.notify("session/opened", {
      session: agent.id,
      cwd: agent.session.header.cwd ?? process.cwd(),
      copyOf,
      route: routeOf(selection.current),
      running: agent.status === "running",
      commands: commands
        .map(({ name, description, input }) => ({
          name,
          description,
          hint: input?.hint ?? null,
        }))
        .concat(skills),
      presets: presetsOf(this.#ctx),
      projections: need(this.#ctx, "sessionProjections").snapshot(agent.session).values,
      history: latestTurns(this.#ctx, agent.session),
      work: workEvents(agent.session),
    });
  }
}

function presetsOf(ctx: Context): Preset[] {
  const presets = ctx.get("permissionPresets");
  return (presets?.names ?? []).map((name) => {
    const { sandbox, approval, description = "" } = presets?.resolve(name) ?? {};
    return {
      name,
      description,
      isSandboxed: sandbox !== "danger-full-access" && approval === "ask",
    };
  });
}

function routeOf({ provider, model, reasoningEffort }: Selection): Route {
  return { provider, model, reasoningEffort: reasoningEffort ?? null };
}

/** A resumed session goes on with the model that it last used. */
function lastSelection(session: Session): Selection | undefined {
  const header = session.requestHeader();
  if (header === undefined) return undefined;
  const { provider, model, reasoningEffort } = header.config;
  const chosen = reasoningEffort !== undefined && !header.adapterDefaults?.reasoningEffort;
  return chosen ? { provider, model, reasoningEffort } : { provider, model };
}

function newId(): string {
  return `session-${randomUUID()}`;
}
