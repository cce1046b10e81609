// The person's own commands, run by Harness's shell under the session's permissions.

import { setTimeout } from "node:timers/promises";
import type { Chunk, Spills } from "../generated/protocol.ts";
import type { Peer } from "./peer.ts";
import type { AnyModules, Context } from "./seams.ts";
import { load, need } from "./services.ts";
import type { Sessions } from "./sessions.ts";

const POLL_MS = 100;
const CHANNELS = ["stdout", "stderr"] as const;

export function serveShell(ctx: Context, peer: Peer, sessions: Sessions): void {
  let llm: AnyModules["@deepseek-ai/dsh-llm"] | undefined;
  peer.serve("shell/run", async ({ command: { session, line: command, directory } }, signal) => {
    const { agent } = sessions.get(session);
    const shell = need(ctx, "shell");
    llm ??= await load(ctx, "@deepseek-ai/dsh-llm");
    const running = await shell.execute(
      shell.resolve({
        command,
        workdir: directory,
        sandboxPolicy: ctx.get("sandboxPolicy")?.resolve({ session: agent.session }),
        onExpiry: "none",
        signal,
      }),
    );
    const offsets = { stdout: 0, stderr: 0 };
    const forward = (): void => {
      const chunks: Chunk[] = [];
      const spills: Spills = { stdout: null, stderr: null };
      for (const channel of CHANNELS) {
        const read = running.observed[channel].readFrom(offsets[channel]);
        offsets[channel] = read.nextOffset;
        spills[channel] = read.spillPath ?? null;
        if (read.text !== "") chunks.push({ text: read.text, channel, gapBefore: read.lossy });
      }
      if (chunks.length > 0) peer.notify("shell/output", { chunks, spills });
    };
    const ended = running.done.then(() => true);
    while (!(await Promise.race([ended, setTimeout(POLL_MS, false)]))) {
      forward();
      await peer.drained();
    }
    forward();
    return { code: running.exitCode, signal: running.signal };
  });

  // It awaits nothing, so the notice precedes a prompt that is sent right after it.
  peer.serve("shell/tell", ({ session, summary, text }) => {
    const source = { kind: "user-shell", form: "notice", summary } as const;
    const message = llm?.createUserMessage({ content: [{ type: "text", text }], source });
    // The person may have left the session meanwhile.
    if (message) ctx.get("agents")?.get(session)?.inject(message);
  });
}
