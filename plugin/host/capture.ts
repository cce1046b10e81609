// Tells dshlens of every shell command exactly once: as a job where its output is streamed, and
// otherwise by the tool's result. It only listens, so no call or result is changed.

import { resolve } from "node:path";
import type { RootSession, ShellCommand } from "../generated/protocol.ts";
import type { Peer } from "./peer.ts";
import type { Agent, Context } from "./seams.ts";

/** Both as tools and as kinds of job. */
const SHELLS = new Set(["bash", "pwsh"]);

interface OpenCall {
  command: ShellCommand;
  streamed: boolean;
}

interface JobRegistered {
  jobId: string;
  kind: string;
  label: string;
  toolCall?: { callId: string };
}

/** Returns a function that announces the running jobs again, to a dshlens that missed their start. */
export function forwardCommands(ctx: Context, peer: Peer): () => void {
  const jobs = ctx.get("jobs");
  const hasStream = Boolean(jobs?.events && jobs.readAt);
  const calls = new Map<string, OpenCall>();
  const running = new Map<string, ShellCommand>();

  // A job names neither its directory nor the arguments of its call.
  ctx.on("tools/execute", ({ agent, name, callId, arguments: args }, next) => {
    if (agent !== undefined && SHELLS.has(name)) {
      calls.set(`${agent.id} ${callId}`, { command: commandOf(ctx, agent, args), streamed: false });
    }
    return next();
  });
  ctx.on("tools/result", ({ agent, name, callId }, { value }) => {
    if (agent === undefined) return;
    const call = calls.get(`${agent.id} ${callId}`);
    calls.delete(`${agent.id} ${callId}`);
    const isNews = call ? !call.streamed : name === "job_output" && !hasStream;
    if (!isNews || value === undefined) return;
    const command = call?.command ?? commandOf(ctx, agent, {});
    peer.notify("shell/returned", { command, result: value });
  });

  if (hasStream) {
    ctx.on("session/event", (session, event) => {
      if (event.type !== "job/registered") return;
      const { jobId: job, kind, label, toolCall } = event.data as unknown as JobRegistered;
      const agent = ctx.get("agents")?.get(session.id);
      if (agent === undefined || !SHELLS.has(kind)) return;
      const call = calls.get(`${agent.id} ${toolCall?.callId}`);
      if (call) call.streamed = true;
      const command = call?.command ?? commandOf(ctx, agent, { command: label });
      running.set(job, command);
      peer.notify("shell/started", { job, command, joinedLate: false });
    });
    jobs?.events.subscribe({ owners: "all" }, (event) => {
      if (event.type !== "settled" || !running.delete(event.job.id)) return;
      const { id: job, status, detail } = event.job;
      peer.notify("shell/ended", { job, end: { status, detail, cause: event.cause } });
    });
  }
  return () => {
    for (const [job, command] of running)
      peer.notify("shell/started", { job, command, joinedLate: true });
  };
}

/** The session that an agent's commands count for. A fork by the user is a session of its own. */
export function rootSession(ctx: Context, agent: Agent): RootSession {
  const { origin, parentSession } = agent.session.header;
  const directory = directoryOf(ctx, agent);
  if (origin !== "subagent" || parentSession === undefined) return { session: agent.id, directory };
  const parent = ctx.get("agents")?.get(parentSession);
  return parent ? rootSession(ctx, parent) : { session: parentSession, directory };
}

export function directoryOf(ctx: Context, { session }: Agent): string {
  return ctx.get("workingDirectory")?.get(session) ?? session.header.cwd ?? "";
}

/** The arguments are the model's, and may be anything. */
export function commandOf(ctx: Context, agent: Agent, args: unknown): ShellCommand {
  const { command, workdir } = (args ?? {}) as Record<string, unknown>;
  const root = rootSession(ctx, agent);
  return {
    session: root.session,
    sessionDirectory: root.directory,
    line: typeof command === "string" ? command : "",
    directory: resolve(directoryOf(ctx, agent), typeof workdir === "string" ? workdir : ""),
  };
}
