// Sends each client its board's snapshots. The next is asked for only when the client has taken
// the last, so a slow one skips revisions and holds at most one in memory.

import { once } from "node:events";
import type { ServerResponse } from "node:http";
import type { Duplex, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Update } from "../../generated/protocol.ts";
import type { Peer } from "../peer.ts";
import type { PluginMessage } from "./messages.ts";
import type { Sidecar } from "./sidecar.ts";

const MAX_STREAMS = 64;
const UPDATE_PAUSE_MS = 100;
/** A page can name a new session a moment before DSH has it. */
const REFUSAL_PAUSE_MS = 1000;
/** Keeps a proxy from closing a quiet stream. */
const HEARTBEAT_MS = 20_000;

interface Subject {
  session: string;
  wholeProject: boolean;
}

interface Client extends Subject {
  forPage: boolean;
  stream: Writable;
  signal: AbortSignal;
  update(update: Update): void;
  refusal(reason: string): void;
}

export class Streams {
  readonly #peer: Peer;
  readonly #sidecar: Sidecar;
  readonly #open = new Set<Writable>();

  constructor(peer: Peer, sidecar: Sidecar) {
    this.#peer = peer;
    this.#sidecar = sidecar;
  }

  admit(): void {
    if (this.#open.size >= MAX_STREAMS) throw new Error(`${MAX_STREAMS} streams are open already`);
  }

  closeAll(): void {
    for (const stream of this.#open) stream.destroy();
  }

  toEventSource(
    { session, wholeProject }: Subject,
    response: ServerResponse,
    signal: AbortSignal,
  ): Promise<void> {
    signal.throwIfAborted();
    this.#hold(response);
    response.writeHead(200, { "content-type": "text/event-stream", "cache-control": "no-store" });
    response.flushHeaders();
    const heartbeat = setInterval(
      () => response.writableNeedDrain || response.write(":\n\n"),
      HEARTBEAT_MS,
    );
    return this.#follow({
      session,
      wholeProject,
      forPage: false,
      stream: response,
      signal,
      update: ({ revision, text }) => response.write(`id: ${revision}\ndata: ${text}\n\n`),
      refusal: () => response.end(),
    }).finally(() => clearInterval(heartbeat));
  }

  /** A page that shows no session gets only the status. */
  async toPage(
    session: string | null,
    socket: Duplex,
    send: (text: string) => void,
    signal: AbortSignal,
  ): Promise<void> {
    this.#hold(socket);
    if (session === null) return;
    await this.#follow({
      session,
      wholeProject: true,
      forPage: true,
      stream: socket,
      signal,
      update: ({ text }) => send(text),
      refusal: (reason) =>
        send(JSON.stringify({ kind: "refusal", reason } satisfies PluginMessage)),
    });
  }

  #hold(stream: Writable): void {
    this.#open.add(stream);
    stream.once("close", () => this.#open.delete(stream));
  }

  /** Ends when the client goes. After a restart of dshlens it starts over with a whole snapshot. */
  async #follow(client: Client): Promise<void> {
    const { session, wholeProject, forPage, stream, signal, update, refusal } = client;
    let seen: { revision: number; restarts: number } | undefined;
    let refusalPause = REFUSAL_PAUSE_MS;
    try {
      for (;;) {
        await this.#sidecar.running(signal);
        const { restarts } = this.#sidecar.state;
        const after = seen?.restarts === restarts ? seen.revision : null;
        try {
          const next = await this.#peer.request(
            "web/next",
            { session, after, wholeProject, forPage },
            signal,
          );
          seen = { revision: next.revision, restarts };
          update(next);
        } catch (error) {
          signal.throwIfAborted();
          if (this.#sidecar.state.state !== "running") continue;
          refusal((error as Error).message);
          await sleep(refusalPause, undefined, { signal });
          refusalPause = Math.min(refusalPause * 2, HEARTBEAT_MS);
        }
        if (stream.writableNeedDrain) await once(stream, "drain", { signal });
        await sleep(UPDATE_PAUSE_MS, undefined, { signal });
      }
    } catch {
      stream.destroy();
    }
  }
}
