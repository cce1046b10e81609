// Forwards what every session does, children included.

import type { Delta, DeltaKind } from "../generated/protocol.ts";
import { present } from "./cards.ts";
import type { Peer } from "./peer.ts";
import type { Agent, Context, StreamFrame } from "./seams.ts";

const DELTA_KINDS: Record<string, DeltaKind> = {
  "text-delta": "text",
  "reasoning-delta": "reasoning",
  "tool-call-delta": "call",
};

export function forwardEvents(ctx: Context, peer: Peer): void {
  ctx.on("session/event", (session, event) => {
    peer.notify("session/event", { session: session.id, presented: present(ctx, session, event) });
  });
  ctx.on("agent/status", ({ agent, status }) => {
    peer.notify("session/status", { session: agent.id, running: status === "running" });
  });
  const attempts = new WeakMap<Agent, string>();
  ctx.on("agent/assistant-stream", ({ agent, frame }) => {
    if (frame.type === "start") attempts.set(agent, frame.attemptId);
    // A late frame of a failed attempt must not join the retry's text.
    if (attempts.get(agent) !== frame.attemptId) return;
    const delta = deltaOf(agent.id, frame);
    if (delta === undefined) return;
    peer.notifyMerging("session/delta", agent.id, delta, (unsent) => {
      if (unsent.kind !== delta.kind || unsent.block !== delta.block) return false;
      unsent.text += delta.text;
      unsent.tool ??= delta.tool;
      return true;
    });
  });
  ctx.get("sessionProjections")?.onChanged((session, key, value) => {
    const projection = { session: session.id, key, value };
    peer.notifyMerging("session/projection", `${session.id} ${key}`, projection, (unsent) => {
      unsent.value = value;
      return true;
    });
  });
  // Events cannot be merged or dropped, so agents wait between steps for a reader that is behind.
  ctx.on("agent/pre-step", (_step, next) => peer.drained().then(next));
}

function deltaOf(session: string, frame: StreamFrame): Delta | undefined {
  if (frame.type === "end") return { session, block: 0, kind: "end", text: "", tool: null };
  if (frame.type !== "chunk") return undefined;
  const { type, index, text, name, argumentsDelta } = frame.chunk;
  const kind = DELTA_KINDS[type];
  const added = (kind === "call" ? argumentsDelta : text) ?? "";
  if (kind === undefined || !(added || name)) return undefined;
  return { session, block: index, kind, text: added, tool: name ?? null };
}
