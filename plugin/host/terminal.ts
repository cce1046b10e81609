// Everything that the plugin does for the terminal, which is its parent process.

import { forwardAsks } from "./asks.ts";
import { forwardBoards } from "./boards.ts";
import { serveChanges } from "./changes.ts";
import { forwardEvents } from "./events.ts";
import { greeting } from "./greeting.ts";
import { serveHistory } from "./history.ts";
import { serveInstructions } from "./instructions.ts";
import { watchKeys } from "./keys.ts";
import { serveMcp } from "./mcp.ts";
import { serveModels } from "./models.ts";
import type { Peer } from "./peer.ts";
import { servePlugins } from "./plugins.ts";
import { serveRoutes } from "./routes.ts";
import type { Context } from "./seams.ts";
import { need } from "./services.ts";
import { serveSessionList } from "./session-list.ts";
import { Sessions } from "./sessions.ts";
import { serveShell } from "./shell.ts";
import { listSkills } from "./skills.ts";
import { serveTurns } from "./turns.ts";
import { forwardWork, serveWork } from "./work.ts";

export function serveTerminal(ctx: Context, peer: Peer): void {
  peer.serve("hello", async () => {
    await need(ctx, "loader").await();
    await watchKeys(ctx);
    forwardEvents(ctx, peer);
    forwardBoards(ctx, peer);
    forwardAsks(ctx, peer);
    await forwardWork(ctx, peer);
    return greeting(ctx);
  });
  peer.serve("sandbox/check", async () => {
    const policy = { mode: "read-only", workspaceRoot: process.cwd() } as const;
    const confined = ctx.get("sandbox")?.confine(["true"], policy) ?? Promise.reject();
    return confined.then(
      () => true,
      () => false,
    );
  });
  serveInstructions(ctx, peer);
  const sessions = new Sessions(ctx, peer);
  serveTurns(ctx, peer, sessions);
  serveModels(ctx, peer, sessions);
  serveSessionList(ctx, peer, sessions);
  serveHistory(ctx, peer, sessions);
  serveRoutes(ctx, peer);
  serveShell(ctx, peer, sessions);
  peer.serve("skills/list", ({ session }) => listSkills(ctx, sessions.get(session).agent));
  serveWork(ctx, peer);
  serveChanges(ctx, peer, sessions);
  serveMcp(ctx, peer);
  servePlugins(ctx, peer);
  peer.serve("worktree/create", async ({ session, name }, signal) => {
    const { agent } = sessions.get(session);
    return (await need(ctx, "worktrees").create(agent, name === null ? {} : { name }, signal)).path;
  });
  peer.serve("agent/move", ({ session, directory }, signal) =>
    need(ctx, "workingDirectory").set(sessions.get(session).agent, directory, signal),
  );
}
