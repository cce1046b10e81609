// Prepares an event for dshlens. Cards are not logged, so each is asked of its tool here.

import type { Presented } from "../generated/protocol.ts";
import { withoutKeys } from "./keys.ts";
import type { Context, Log, SessionEvent } from "./seams.ts";

export function present(ctx: Context, session: Log, event: SessionEvent): Presented {
  return { event: withoutKeys(withoutBulk(event)), card: cardOf(ctx, session, event) ?? null };
}

function cardOf(ctx: Context, session: Log, event: SessionEvent): unknown {
  const call =
    event.type === "tool/result" ? session.eventAt(event.sourceEventSeqs?.[0] ?? -1) : event;
  if (call?.type !== "tool/call") return undefined;
  const tool = ctx.get("tools")?.get(String(call.data.name), ctx.get("agents")?.get(session.id));
  try {
    const args: unknown = JSON.parse(String(call.data.arguments));
    if (call === event) return tool?.presentCall?.(args);
    return tool?.presentResult?.(args, {
      ...(event.data.message as object),
      meta: event.data.meta,
    });
  } catch {
    // The model's arguments may fit no schema. dshlens then draws its fallback card.
    return undefined;
  }
}

/** Drops what is large and never shown: recorded deltas, tool schemas, the system prompt. */
function withoutBulk(event: SessionEvent): SessionEvent {
  switch (event.type) {
    case "assistant/message":
    case "assistant/attempt":
      return { ...event, data: { ...event.data, stream: undefined } };
    case "request/header":
      return { ...event, data: { header: { ...(event.data.header as object), tools: undefined } } };
    case "system/message":
    case "agent/inbox/spliced":
      return { ...event, data: {} };
    default:
      return event;
  }
}
