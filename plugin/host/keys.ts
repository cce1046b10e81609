// Keeps the routes' API keys out of a failed turn's message, where a provider may have echoed them.
// It is done here so that stored keys never leave DSH.

import { keyName } from "./models.ts";
import type { Context, SessionEvent } from "./seams.ts";
import { field } from "./services.ts";

/** A shorter key is a stand-in for a server that needs none, and is part of many words. */
const MIN_KEY_LENGTH = 6;

/** A replaced key stays, since an earlier turn may still show it. */
const keys = new Set<string>();

/** Call it once, when the loader has settled. */
export async function watchKeys(ctx: Context): Promise<void> {
  const remember = async (name: string | undefined): Promise<void> => {
    if (name === undefined) return;
    const stored = await ctx.get("credentials")?.resolve(name);
    const key = stored?.value.trim() ?? "";
    if (key.length >= MIN_KEY_LENGTH) keys.add(key);
  };
  // A key that cannot be read is not sent to a provider either.
  ctx.on("credentials/reference-updated", (name) => void remember(name).catch(() => {}));
  const providers = ctx.get("llm")?.listProviders() ?? [];
  await Promise.allSettled(providers.map(async ({ id }) => remember(keyName(ctx, id))));
}

export function withoutKeys(event: SessionEvent): SessionEvent {
  if (event.type !== "turn/end") return event;
  const error = field(event.data.reason, "error");
  const original = field(error, "message");
  if (typeof original !== "string") return event;
  let message = original;
  for (const key of keys) message = message.replaceAll(key, "[REDACTED]");
  const reason = { ...(event.data.reason as object), error: { ...(error as object), message } };
  return { ...event, data: { ...event.data, reason } };
}
