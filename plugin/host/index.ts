// The plugin's entry point. It injects nothing, so that it loads on any DSH and can report what
// that DSH lacks.

import { exitDsh } from "./exit.ts";
import { Peer } from "./peer.ts";
import type { Context } from "./seams.ts";
import { serveTerminal } from "./terminal.ts";
import { serveWeb } from "./web/index.ts";

export { Config } from "./settings.ts";

export const name = "dshlens";

export function apply(ctx: Context): void {
  let stopSidecar: (() => Promise<void>) | undefined;
  const exit = (): void => void exitDsh(ctx, stopSidecar?.());
  const lifeline = process.env.DSHLENS_LIFELINE;
  delete process.env.DSHLENS_LIFELINE;
  const isTerminal = lifeline === "terminal";
  // `dshlens web` holds the other end of stdin, which closes however it ends.
  const hasLifeline = lifeline === "stdin";
  // That service came with DSH 0.2. The terminal names an older DSH's shortcomings itself.
  if (!isTerminal && ctx.get("profileContext") === undefined) {
    console.error("dshlens: its plugin needs DSH 0.2, and does nothing in this one.");
    return;
  }
  // How dshlens asks DSH to stop, and what Linux sends it when dshlens dies.
  if (isTerminal || hasLifeline) process.on("SIGHUP", exit);
  if (isTerminal) {
    const peer = new Peer();
    peer.attach(process.stdin, process.stdout, exit);
    serveTerminal(ctx, peer);
    return;
  }
  if (hasLifeline) process.stdin.once("close", exit).resume();
  ctx.inject(["webServer"], (scope) => {
    stopSidecar = serveWeb(scope);
  });
}
