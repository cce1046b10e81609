// Registers tools for the agents, in any profile.

import type { ToolAnswer } from "../generated/protocol.ts";
import { directoryOf, rootSession } from "./capture.ts";
import type { Peer } from "./peer.ts";
import type { Context, Disposer, ToolDefinition, ToolExecution } from "./seams.ts";
import { need } from "./services.ts";

const ANSWER_DEADLINE_MS = 60_000;
const NO_PARAMETERS = { type: "object", properties: {}, additionalProperties: false };

export interface OfferedTool {
  name: string;
  description: string;
  /** What a frontend calls a call of it. */
  title: string;
  /** A JSON Schema. Without one the tool takes no arguments. */
  parameters?: object;
  /** Whether a subagent's call is about its top-level session. */
  isAboutRoot?: boolean;
}

/** Registers a read-only tool whose calls dshlens answers, as `tool/call` requests. */
export function offerTool(ctx: Context, peer: Peer, tool: OfferedTool): Disposer {
  const { name, description, title, parameters = NO_PARAMETERS } = tool;
  return registerTool(ctx, {
    name,
    description,
    parameters,
    isConcurrencySafe: () => true,
    presentCall: () => ({ card: "generic", title, kind: "read" }),
    execute: (args, execution) => {
      const agent = caller(execution);
      const own = { session: agent.id, directory: directoryOf(ctx, agent) };
      const call = {
        ...(tool.isAboutRoot ? rootSession(ctx, agent) : own),
        tool: name,
        arguments: args,
      };
      const signal = AbortSignal.any([execution.signal, AbortSignal.timeout(ANSWER_DEADLINE_MS)]);
      return peer.request("tool/call", call, signal);
    },
  });
}

/** Registers a tool that gives the model a text, and its view some metadata. */
export function registerTool(
  ctx: Context,
  tool: Omit<ToolDefinition<ToolAnswer>, "output">,
): Disposer {
  return need(ctx, "tools").register<ToolAnswer>({
    ...tool,
    output: {
      schema: { type: "object" },
      render: (_args, { text }) => [{ type: "text", text }],
      presentationMeta: (_args, { meta }) => meta ?? {},
    },
  });
}

export function caller({ agent, name }: ToolExecution): NonNullable<ToolExecution["agent"]> {
  if (agent === undefined) throw new Error(`${name} can only be called in a session`);
  return agent;
}
