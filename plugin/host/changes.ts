// What each turn changed, and writing files back under the session's permissions.

import { createHash } from "node:crypto";
import { dirname, resolve } from "node:path";
import type { Peer } from "./peer.ts";
import type { Context, FileSystem } from "./seams.ts";
import { load, need } from "./services.ts";
import type { Sessions } from "./sessions.ts";

/** Harness compares no larger file. */
const MAX_BYTES = 2 << 20;
const GONE = "Harness keeps a turn's changes only while the session is open";

export function serveChanges(ctx: Context, peer: Peer, sessions: Sessions): void {
  const announce = async (session: string, seq: number): Promise<void> => {
    const summary = ctx.get("workspaceChanges")?.summary(session, seq);
    if (summary === undefined) return;
    const files = [];
    for (const { path: relative, display, added, deleted } of summary.files) {
      const path = resolve(summary.cwd, relative);
      const text = await readText(need(ctx, "fs"), path).catch(() => null);
      const digest = text === null ? null : createHash("sha1").update(text).digest("hex");
      files.push({ path, display, added, deleted, digest });
    }
    const { turn, total, added, deleted } = summary;
    peer.notify("changes/recorded", { session, seq, turn, files, total, added, deleted });
  };
  ctx.on("session/event", (session, { type, seq }) => {
    // The record is stored just after its event.
    if (type === "workspace/changes") queueMicrotask(() => void announce(session.id, seq));
  });

  peer.serve("changes/read", async ({ session, seq }, signal) => {
    const changes = need(ctx, "workspaceChanges");
    const files = changes.summary(session, seq)?.files;
    if (files === undefined) throw new Error(GONE);
    const read = [];
    for (const index of files.keys()) {
      const diff = await changes.diff(session, seq, index, signal);
      if (diff === undefined) throw new Error(GONE);
      const { kind, before = true, after = true, hunks = [] } = diff;
      read.push({ isText: kind === "text", existed: before, exists: after, hunks });
    }
    return read;
  });

  peer.serve("file/read", ({ path }) => readText(need(ctx, "fs"), path));

  peer.serve("file/replace", async ({ session, path, old, new: text }, signal) => {
    const fs = need(ctx, "fs");
    const policy = ctx
      .get("sandboxPolicy")
      ?.resolve({ session: sessions.get(session).agent.session });
    const target = await fs.resolve(path);
    const version = (await fs.stat(target))?.version;
    if ((await readText(fs, path)) !== old) throw new Error("it has changed since");
    if (text === null) return remove(ctx, path, policy, signal);
    const expected =
      old === null
        ? ({ kind: "createIfAbsent" } as const)
        : ({ kind: "replaceIfVersion", version } as const);
    await fs.writeText(target, text, expected, signal, policy);
  });

  peer.serve("agent/tell", async ({ session, summary, text }) => {
    const { createUserMessage } = await load(ctx, "@deepseek-ai/dsh-llm");
    const source = { kind: "user-undo", form: "notice", summary } as const;
    sessions
      .get(session)
      .agent.inject(createUserMessage({ content: [{ type: "text", text }], source }));
  });
}

async function readText(fs: FileSystem, path: string): Promise<string | null> {
  const info = await fs.lstat(path);
  if (info === undefined) return null;
  if (info.type !== "file") throw new Error("it is not a regular file");
  if ((info.size ?? 0) > MAX_BYTES) throw new Error("it is over 2 MiB");
  const bytes = await fs.readByteRange(await fs.resolve(path), { offset: 0, length: MAX_BYTES });
  return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
}

/** Harness's file system cannot delete, so its shell does, under the same policy. */
async function remove(
  ctx: Context,
  path: string,
  sandboxPolicy: unknown,
  signal: AbortSignal,
): Promise<void> {
  const shell = need(ctx, "shell");
  const command = `rm -- '${path.replaceAll("'", "'\\''")}'`;
  const request = {
    command,
    workdir: dirname(path),
    sandboxPolicy,
    onExpiry: "none",
    signal,
  } as const;
  const running = await shell.execute(shell.resolve(request));
  await running.done;
  if (running.exitCode !== 0) throw new Error(running.observed.stderr.readFrom(0).text.trim());
}
