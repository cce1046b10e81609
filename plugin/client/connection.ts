// A tab's one WebSocket, and its requests. An SSE stream for each tab would use up the browser's
// six connections to DSH.

import { useSyncExternalStore } from "react";
import type { BoardMessage } from "../generated/page.ts";
import {
  BASE_PATH,
  type Complaints,
  type PluginMessage,
  type Status,
} from "../host/web/messages.ts";

const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 10_000;

export interface Live {
  socket: "connecting" | "open" | "lost";
  session?: string;
  status?: Status;
  complaints?: Complaints;
  /** The last that came for this session. It stays, stale, while the socket or dshlens is down. */
  board?: BoardMessage;
  /** Why there is no board. */
  refusal?: string;
}

export class Connection {
  #live: Live = { socket: "connecting" };
  #listeners = new Set<() => void>();
  #socket: WebSocket | undefined;
  #timer: number | undefined;
  #retryMs = FIRST_RETRY_MS;

  readonly current = (): Live => this.#live;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  follow(session: string | undefined): void {
    this.#change({ session, board: undefined, refusal: undefined });
    this.#open();
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#socket?.close();
    this.#socket = undefined;
  }

  #open(): void {
    this.close();
    const url = urlOf("socket");
    url.protocol = url.protocol.replace("http", "ws");
    if (this.#live.session) url.searchParams.set("session", this.#live.session);
    const socket = new WebSocket(url);
    this.#socket = socket;
    socket.onmessage = ({ data }) => {
      if (this.#socket === socket) this.#receive(JSON.parse(data));
    };
    socket.onclose = () => {
      if (this.#socket !== socket) return;
      this.#change({ socket: "lost" });
      this.#timer = setTimeout(() => this.#open(), this.#retryMs);
      this.#retryMs = Math.min(this.#retryMs * 2, LONGEST_RETRY_MS);
    };
  }

  #receive(message: PluginMessage | BoardMessage): void {
    this.#retryMs = FIRST_RETRY_MS;
    if (message.kind === "status")
      this.#change({ socket: "open", status: message.status, complaints: message.complaints });
    else if (message.kind === "board") this.#change({ board: message, refusal: undefined });
    else this.#change({ refusal: message.reason });
  }

  #change(change: Partial<Live>): void {
    this.#live = { ...this.#live, ...change };
    for (const listener of this.#listeners) listener();
  }
}

export function useLive(connection: Connection): Live {
  return useSyncExternalStore(connection.subscribe, connection.current);
}

export function isRunning({ socket, status }: Live): boolean {
  return socket === "open" && status?.sidecar.state === "running";
}

/** Rejects with the server's own sentence. */
export async function request<T>(session: string, route: string, init: RequestInit): Promise<T> {
  const response = await fetch(urlOf(`${encodeURIComponent(session)}/${route}`), init);
  const body = await response.json().catch(() => undefined);
  if (!response.ok || body === undefined)
    throw new Error(body?.error?.message ?? `HTTP ${response.status}`);
  return body;
}

/** On a DSH that it does not support, the plugin's other half serves no route. */
export async function hostHasPlugin(): Promise<boolean> {
  const response = await fetch(urlOf("status")).catch(() => undefined);
  if (response === undefined) return true;
  const body = await response.json().catch(() => undefined);
  return body?.schema !== undefined;
}

/** Relative to the page, which a proxy may serve under a prefix. */
function urlOf(path: string): URL {
  return new URL(`.${BASE_PATH}/${path}`, document.baseURI);
}
