// One request to the model about a card, through Harness's LLM service and outside the session's log.

import type { Route } from "../generated/protocol.ts";
import type { Peer } from "./peer.ts";
import type { Context, Selection } from "./seams.ts";
import { need } from "./services.ts";

/** With room for the reasoning of a model that cannot do without. */
const MAX_TOKENS = 4096;

export function serveDiagnosis(ctx: Context, peer: Peer): void {
  peer.serve("card/diagnose", async ({ session, route, system, prompt }, signal) => {
    const llm = need(ctx, "llm");
    const { provider, model }: Route | Selection = route ?? (await latestRoute(ctx, session));
    const info = await llm.resolveModelInfo(provider, model);
    const canSkipThinking = info.reasoning?.efforts.some(({ id }) => id === "off");
    const chunks = llm.stream({
      provider,
      model,
      ...(canSkipThinking ? { reasoningEffort: "off" } : {}),
      system,
      messages: [{ role: "user", content: [{ type: "text", text: prompt }] }],
      maxTokens: MAX_TOKENS,
      signal,
    });
    const answer = { text: "", isCut: false };
    for await (const { type, text, reason } of chunks) {
      if (type === "text-delta") answer.text += text;
      if (reason?.kind === "max-tokens") answer.isCut = true;
      if (reason?.failure) throw new Error(reason.failure.message);
    }
    return answer;
  });
}

/** Never the default route: the card may go only where the session's own output went. */
async function latestRoute(ctx: Context, session: string): Promise<Selection> {
  const agent = ctx.get("agents")?.get(session);
  if (agent) return agent.session.requestHeader()?.config ?? agent.options;
  const { events } = await need(ctx, "sessionQuery").readSession(session);
  const header = events.findLast(({ type }) => type === "request/header")?.data.header;
  if (header === undefined) throw new Error("this session has not used a model yet");
  return (header as { config: Selection }).config;
}
