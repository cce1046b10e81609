// The routes under /api/dshlens. DSH does not guard a plugin's routes, so each request is checked
// here before anything else; what it means is for dshlens to say.

import { once } from "node:events";
import { type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { RELEASE } from "../../generated/protocol.ts";
import type { Peer } from "../peer.ts";
import type { Context } from "../seams.ts";
import { need } from "../services.ts";
import { readSettings } from "../settings.ts";
import { hasTerminals } from "../terminals.ts";
import { BASE_PATH, type PluginMessage, type Status } from "./messages.ts";
import type { Sidecar } from "./sidecar.ts";
import { Streams } from "./streams.ts";
import { acceptWebSocket } from "./websocket.ts";

const MAX_BODY_BYTES = 4096;
const ANSWER_DEADLINE_MS = 60_000;
const COMPLAINTS_DEADLINE_MS = 2000;

const REJECTIONS: Record<number, [code: string, message: string]> = {
  401: ["unauthorized", "open the address that DSH printed, and send its cookie"],
  403: ["forbidden", "DSH does not trust this Origin or Host"],
};

class Failure extends Error {
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export function registerRoutes(ctx: Context, peer: Peer, sidecar: Sidecar): void {
  const streams = new Streams(peer, sidecar);

  /** Throws, and so refuses, on a DSH that has no such check. */
  function guard(request: IncomingMessage): void {
    const status = need(ctx, "connection").requestRejection(request);
    if (status === undefined) return;
    throw new Failure(status, ...(REJECTIONS[status] ?? ["rejected", "DSH rejects this request"]));
  }

  async function status(): Promise<Status> {
    const terminal = await hasTerminals(ctx);
    const { values, configuration } = readSettings(ctx);
    const { binary: _, ...settings } = values;
    const has = (name: "storageDomain" | "llm"): boolean => ctx.get(name) !== undefined;
    const services = {
      settings: configuration.writable,
      storage: has("storageDomain"),
      terminal,
      llm: has("llm"),
    };
    return { schema: 1, version: RELEASE, sidecar: sidecar.state, services, settings };
  }

  async function statusMessage(): Promise<PluginMessage> {
    const { configuration } = readSettings(ctx);
    const deadline = AbortSignal.timeout(COMPLAINTS_DEADLINE_MS);
    // The status must reach the page while dshlens is down too.
    const complaints =
      sidecar.state.state === "running"
        ? await peer.request("settings/complaints", configuration, deadline).catch(() => ({}))
        : {};
    return { kind: "status", status: await status(), complaints };
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    guard(request);
    const [method, path] = [
      request.method ?? "",
      urlOf(request).pathname.slice(BASE_PATH.length + 1),
    ];
    if (path === "status") {
      if (method === "GET") return send(response, 200, JSON.stringify(await status()));
      response.setHeader("allow", "GET");
      throw new Failure(405, "wrong-method", "status takes GET");
    }
    const body = await readBody(request);
    const signal = AbortSignal.any([closing(response), AbortSignal.timeout(ANSWER_DEADLINE_MS)]);
    // DSH prints its address a moment before dshlens is ready.
    if (sidecar.state.state === "starting") await once(sidecar, "change", { signal });
    if (sidecar.state.state !== "running")
      throw new Error(sidecar.state.reason ?? "dshlens is starting");
    const scope = urlOf(request).searchParams.get("scope");
    const answer = await peer.request("web/request", { method, path, scope, body }, signal);
    if (answer.kind === "events") {
      streams.admit();
      return streams.toEventSource(answer, response, closing(response));
    }
    if (answer.allow) response.setHeader("allow", answer.allow);
    send(response, answer.status, answer.body);
  }

  function connect(request: IncomingMessage, socket: Duplex): void {
    guard(request);
    streams.admit();
    const send = acceptWebSocket(request, socket);
    if (send === undefined) throw new Failure(400, "bad-request", "this takes a WebSocket");
    const closed = closing(socket);
    const tell = (): void => {
      statusMessage()
        .then((message) => send(JSON.stringify(message)))
        .catch(() => socket.destroy());
    };
    sidecar.on("change", tell);
    const stopListening = ctx.on("loader/volatile-update", tell, { global: true });
    socket.once("close", () => {
      sidecar.off("change", tell);
      stopListening();
    });
    tell();
    void streams.toPage(urlOf(request).searchParams.get("session"), socket, send, closed);
  }

  const server = need(ctx, "webServer");
  ctx.effect(() => () => streams.closeAll());
  ctx.effect(() =>
    server.register({
      kind: "prefix",
      path: BASE_PATH,
      handler: (request, response) =>
        answer(request, response).catch((error: Error) => {
          const { status, code, message } = failureOf(error);
          if (response.headersSent) response.destroy();
          else send(response, status, JSON.stringify({ schema: 1, error: { code, message } }));
        }),
    }),
  );
  ctx.effect(() =>
    server.registerUpgrade({
      path: `${BASE_PATH}/socket`,
      handler: (request, socket) => {
        try {
          connect(request, socket);
        } catch (error) {
          const { status } = failureOf(error as Error);
          const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n`;
          socket.end(`${head}Content-Length: 0\r\n\r\n`, () => socket.destroy());
        }
      },
    }),
  );
}

function failureOf(error: Error): Failure {
  return error instanceof Failure ? error : new Failure(503, "unavailable", error.message);
}

function urlOf(request: IncomingMessage): URL {
  return new URL(request.url ?? "/", "http://localhost");
}

function closing(stream: ServerResponse | Duplex): AbortSignal {
  const controller = new AbortController();
  if (stream.destroyed) controller.abort();
  else stream.once("close", () => controller.abort());
  return controller.signal;
}

/** Node discards the rest of a body that is too long, once the answer is sent. */
async function readBody(request: IncomingMessage): Promise<string> {
  let body = Buffer.alloc(0);
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    body = Buffer.concat([body, chunk]);
    if (body.length > MAX_BODY_BYTES) break;
  }
  if (body.length <= MAX_BODY_BYTES) return body.toString();
  request.resume();
  throw new Failure(413, "too-large", `a body may have ${MAX_BODY_BYTES} bytes`);
}

function send(response: ServerResponse, status: number, json: string): void {
  response.writeHead(status, {
    "content-type": "application/json; charset=utf-8",
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
  });
  response.end(`${json}\n`);
}
