// MCP servers. Harness has no list of them, and tells only its logger why one is down.

import type { Peer } from "./peer.ts";
import type { Context } from "./seams.ts";
import { field, load, need } from "./services.ts";

const CLIENT = "@deepseek-ai/dsh-mcp-client";
const FAILURE = /^mcp-client\((.+?)\): (?:connection attempt|tool registration) failed[^:]*: (.*)/s;
const EVERY_LEVEL = 3;

export function serveMcp(ctx: Context, peer: Peer): void {
  const failures = new Map<string, string>();
  /** Servers that were started or stopped since DSH booted. */
  const changed = new Map<string, { dispose(): unknown } | undefined>();
  ctx.logger.exporter({
    levels: { default: EVERY_LEVEL },
    export: ({ args: [text] }) => {
      const [, name, cause] = (typeof text === "string" && FAILURE.exec(text)) || [];
      if (name && cause) failures.set(name, cause.replace(/^\w*Error: /, ""));
    },
  });
  const running = (): [string, { dispose(): unknown }][] => {
    const rows = [...need(ctx, "loader").entries()].filter(
      ({ options }) => options.name === CLIENT,
    );
    const booted = rows.map(
      ({ options, fiber }) => [String(field(options.config, "serverName")), fiber] as const,
    );
    return [...new Map([...booted, ...changed])].flatMap(([name, server]) =>
      server ? [[name, server]] : [],
    );
  };

  peer.serve("mcp/list", () => {
    const servers = running();
    const all = servers.length === 0 ? [] : need(ctx, "tools").schemas();
    return servers.map(([name]) => {
      const prefix = `mcp__${name}__`;
      const tools = all.flatMap((tool) =>
        tool.name.startsWith(prefix) ? tool.name.slice(prefix.length) : [],
      );
      return { name, tools, failure: tools.length === 0 ? (failures.get(name) ?? null) : null };
    });
  });
  peer.serve("mcp/start", async ({ config }) => {
    const server = ctx.plugin(await load(ctx, CLIENT), config);
    await server;
    changed.set(config.serverName, server);
  });
  peer.serve("mcp/stop", async ({ name }) => {
    await new Map(running()).get(name)?.dispose();
    changed.set(name, undefined);
    failures.delete(name);
  });
}
