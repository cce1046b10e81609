// Reads the cards that release 0.1.0 saved, in a storage domain for each session.

import { createHash } from "node:crypto";
import type { Peer } from "./peer.ts";
import type { Context } from "./seams.ts";

const DOMAIN_VERSION = 1;
const TABLE = "cards";
const ANYTHING = {
  parse: (value: unknown): unknown => value,
  safeParse: (data: unknown): unknown => ({ success: true, data }),
};

export function serveStorage(ctx: Context, peer: Peer): void {
  peer.serve("cards/load", async ({ session }) => {
    const domain = await ctx.get("storageDomain")?.open({
      name: domainName(session),
      version: DOMAIN_VERSION,
      layout: "per-record",
      tables: { [TABLE]: { valueSchema: ANYTHING } },
    });
    const records = [...(domain?.table(TABLE).entries() ?? [])];
    await domain?.close();
    return Object.fromEntries(
      records.map(([key, record]) => [key, typeof record === "string" ? record : ""]),
    );
  });
}

/** A name may hold only small letters, digits and underscores. */
function domainName(session: string): string {
  const readable = /^[a-z0-9-]{1,100}$/.test(session);
  const id = readable ? session : createHash("sha256").update(session).digest("hex");
  return `dshlens_errors_${id.replaceAll("-", "_")}`;
}
