// Everything that the plugin does in DSH's Web UI, where dshlens is its child.

import { PROTOCOL, RELEASE, type RootSession } from "../../generated/protocol.ts";
import { forwardBoards } from "../boards.ts";
import { rootSession } from "../capture.ts";
import { greeting } from "../greeting.ts";
import { serveInstructions } from "../instructions.ts";
import { Peer } from "../peer.ts";
import { type Context, SEAMS, WEB_SEAMS } from "../seams.ts";
import { need } from "../services.ts";
import { findBinary } from "./binary.ts";
import { registerRoutes } from "./routes.ts";
import { Sidecar } from "./sidecar.ts";

/** Returns a function that ends dshlens once it has saved its cards. */
export function serveWeb(ctx: Context): () => Promise<void> {
  const peer = new Peer();
  const sidecar = new Sidecar(peer, () => findBinary(ctx));
  let stopped: Promise<void> | undefined;
  const stop = (): Promise<void> => {
    stopped ??= sidecar.stop();
    return stopped;
  };
  ctx.effect(() => stop);

  peer.serve("sidecar/hello", (theirs) => {
    if (theirs.version === RELEASE && theirs.protocol === PROTOCOL)
      return greeting(ctx, { ...SEAMS, ...WEB_SEAMS });
    throw new Error(
      `this is dshlens ${theirs.version}, but its plugin is ${RELEASE}; run \`dshlens web\` to update the plugin`,
    );
  });
  peer.serve("sidecar/ready", () => sidecar.markReady());
  peer.serve("board/find", ({ session }) => findBoard(ctx, session));
  serveInstructions(ctx, peer);
  registerRoutes(ctx, peer, sidecar);

  // Not awaited: the loader settles only after this function has returned.
  need(ctx, "loader")
    .await()
    .then(() => {
      if (stopped) return;
      forwardBoards(ctx, peer);
      sidecar.start();
    })
    .catch((error: Error) => sidecar.giveUp(error.message));
  return stop;
}

async function findBoard(ctx: Context, id: string): Promise<RootSession | null> {
  const agent = ctx.get("agents")?.get(id);
  if (agent) return rootSession(ctx, agent);
  const stored = await need(ctx, "sessionQuery").listSessions();
  const headers = new Map(stored.map(({ header }) => [header.id, header]));
  let header = headers.get(id);
  while (header?.origin === "subagent" && header.parentSession !== undefined) {
    headers.delete(header.id);
    header = headers.get(header.parentSession);
  }
  return header ? { session: header.id, directory: header.cwd ?? "" } : null;
}
