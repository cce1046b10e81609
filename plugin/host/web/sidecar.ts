// Keeps `dshlens serve` running. Nothing that it does or fails to do reaches DSH.
//
// It is started directly, not through Harness's subprocess service, which may run programs on
// another machine. It ends when its input closes, so it cannot outlive DSH.

import { type ChildProcess, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import type { Peer } from "../peer.ts";
import type { SidecarState } from "./messages.ts";

const HANDSHAKE_MS = 30_000;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 30_000;
/** After a run this long, the next failure counts as the first. */
const STEADY_MS = 60_000;
/** Time to save its cards. */
const EXIT_GRACE_MS = 2500;
const KEPT_STDERR_CHARACTERS = 1000;

export class Sidecar extends EventEmitter<{ change: [] }> {
  state: SidecarState = { state: "starting", reason: null, restarts: 0 };
  readonly #peer: Peer;
  readonly #find: () => string;
  #child: ChildProcess | undefined;
  #timer: NodeJS.Timeout | undefined;
  #retryMs = FIRST_RETRY_MS;
  #isStopped = false;

  constructor(peer: Peer, find: () => string) {
    super();
    this.setMaxListeners(0);
    this.#peer = peer;
    this.#find = find;
  }

  start(): void {
    try {
      this.#spawn(this.#find());
    } catch (error) {
      this.#retry((error as Error).message);
    }
  }

  markReady(): void {
    clearTimeout(this.#timer);
    this.#change({ state: "running", reason: null });
  }

  giveUp(reason: string): void {
    this.#change({ state: "down", reason });
  }

  /** Resolves at once if it is running. */
  async running(signal: AbortSignal): Promise<void> {
    while (this.state.state !== "running") await once(this, "change", { signal });
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    clearTimeout(this.#timer);
    const child = this.#child;
    if (!child?.kill("SIGTERM")) return;
    const exit = once(child, "exit", { signal: AbortSignal.timeout(EXIT_GRACE_MS) });
    await exit.catch(() => child.kill("SIGKILL"));
  }

  #spawn(binary: string): void {
    // These say where the boards and the rules are. DSH refuses a workspace `.env` that sets them.
    const { PATH, HOME, XDG_CONFIG_HOME, XDG_STATE_HOME } = process.env;
    const env = { PATH, HOME, XDG_CONFIG_HOME, XDG_STATE_HOME };
    // Detached, so that ctrl-c reaches only DSH, which then ends it in good order.
    const child = spawn(binary, ["serve"], { cwd: "/", env, detached: true });
    const startedAt = performance.now();
    let lastWords = "";
    this.#child = child;
    const end = (how: string): void => {
      if (this.#child !== child) return;
      this.#child = undefined;
      child.kill("SIGKILL");
      // A spawn that ran out of descriptors has no streams.
      child.stdin?.destroy();
      child.stdout?.destroy();
      if (performance.now() - startedAt > STEADY_MS) this.#retryMs = FIRST_RETRY_MS;
      const said = lastWords.trim().replace(/^dshlens: /, "");
      this.#retry(`${binary} ${how}${said && `: ${said}`}`);
    };
    this.#timer = setTimeout(() => end("did not answer; is it dshlens?"), HANDSHAKE_MS);
    child.on("error", (error) => end(`could not start (${error.message})`));
    child.on("close", (code, signal) =>
      end(signal ? `was killed by ${signal}` : `ended with status ${code}`),
    );
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      lastWords = (lastWords + text).slice(-KEPT_STDERR_CHARACTERS);
    });
    this.#peer.attach(child.stdout, child.stdin, () => {
      // Its exit, which says why, follows in a moment.
      if (this.#child === child && this.state.state === "running")
        this.#change({ state: "starting" });
    });
  }

  #retry(reason: string): void {
    clearTimeout(this.#timer);
    if (this.#isStopped) return;
    this.#change({ state: "down", reason });
    this.#timer = setTimeout(() => {
      this.#change({ restarts: this.state.restarts + 1 });
      this.start();
    }, this.#retryMs).unref();
    this.#retryMs = Math.min(this.#retryMs * 2, LONGEST_RETRY_MS);
  }

  #change(change: Partial<SidecarState>): void {
    this.state = { ...this.state, ...change };
    this.emit("change");
  }
}
