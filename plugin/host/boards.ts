// Everything that the error boards need of DSH, in any profile.

import { forwardCommands } from "./capture.ts";
import { serveDiagnosis } from "./diagnosis.ts";
import { prepareErrorsRun } from "./errors-run.ts";
import { forwardJobs } from "./jobs.ts";
import type { Peer } from "./peer.ts";
import type { Context, Disposer } from "./seams.ts";
import { readSettings, serveSettings } from "./settings.ts";
import { serveStorage } from "./storage.ts";
import { type OfferedTool, offerTool } from "./tools.ts";

const TOOL: OfferedTool = {
  name: "errors",
  title: "List the active errors",
  description:
    "List what is broken now: one entry per root cause, with its location, taken from the output " +
    "of the commands and servers run in this project, by you, your subagents or the user. An entry " +
    "goes when a later run covers it and does not show it. Cheaper than reading a long log or a server's output again.",
};

/** Call it once, when the loader has settled. It forwards `job/output` too. */
export function forwardBoards(ctx: Context, peer: Peer): void {
  forwardJobs(ctx, peer);
  const announceRunning = forwardCommands(ctx, peer);
  serveStorage(ctx, peer);
  serveDiagnosis(ctx, peer);

  const offerErrorsRun = prepareErrorsRun(ctx, peer);
  const offered: Disposer[] = [];
  const applySettings = (): void => {
    const { values, configuration } = readSettings(ctx);
    peer.notify("settings/changed", configuration);
    if (!values.enabled) {
      for (const withdraw of offered.splice(0)) withdraw();
    } else if (offered.length === 0) {
      const errors = offerTool(ctx, peer, { ...TOOL, isAboutRoot: true });
      offered.push(errors, offerErrorsRun());
      announceRunning();
    }
  };
  serveSettings(ctx, peer, applySettings);
  peer.serve("boards/attach", () => {
    peer.notify("shell/environment", { variables: process.env as Record<string, string> });
    applySettings();
    announceRunning();
  });
}
