// The sessions that can be resumed.

import type { SearchHit } from "../generated/protocol.ts";
import type { Peer } from "./peer.ts";
import type { Context } from "./seams.ts";
import { need } from "./services.ts";
import type { Sessions } from "./sessions.ts";

/** Scripts without spaces, in which DSH's index takes a whole phrase for one word. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const SCAN_MS = 3000;
const SNIPPET_MARGIN = 20;

export function serveSessionList(ctx: Context, peer: Peer, sessions: Sessions): void {
  peer.serve("sessions/list", async () =>
    (await need(ctx, "sessionQuery").listSessions())
      .filter(({ header }) => header.origin !== "subagent")
      .map(({ header: { id, cwd, createdAt, parentSession } }) => ({
        id,
        cwd: cwd ?? "",
        createdAt,
        parent: parentSession ?? null,
      })),
  );
  peer.serve("sessions/titles", async ({ sessions: ids }) => {
    const titles = await need(ctx, "sessionQuery").readTitleSnapshots(ids);
    return titles.map(({ value }) => value?.title?.title ?? null);
  });
  peer.serve("sessions/search", async ({ query, cwd }) => {
    const hits = await search(ctx, query, cwd);
    return hits.length > 0 && !UNSPACED.test(query) ? hits : scan(ctx, query, cwd, hits);
  });
  peer.serve("session/rename", ({ session, title }) =>
    sessions.borrow(
      session,
      (agent) => need(ctx, "sessionTitle").rename(agent.session, title).title,
    ),
  );
}

/** Every page of what the index finds. */
async function search(ctx: Context, query: string, cwd: string | null): Promise<SearchHit[]> {
  const sessionFilters = cwd === null ? [] : [{ kind: "cwd" as const, values: [cwd] }];
  const hits: SearchHit[] = [];
  let cursor: string | undefined;
  do {
    const page = await need(ctx, "sessionQuery").searchSessions({ query, sessionFilters, cursor });
    for (const { header, bestMatch } of page.items) {
      hits.push({ session: header.id, snippet: bestMatch.snippet });
    }
    cursor = page.nextCursor;
  } while (cursor !== undefined);
  return hits;
}

/** Adds to `hits` what the index cannot find, a part of a word, reading the newest sessions first. */
async function scan(
  ctx: Context,
  query: string,
  cwd: string | null,
  hits: SearchHit[],
): Promise<SearchHit[]> {
  const service = need(ctx, "sessionQuery");
  const headers = (await service.listSessions())
    .map(({ header }) => header)
    .filter((header) => header.origin !== "subagent" && (cwd === null || header.cwd === cwd))
    .filter(({ id }) => hits.every(({ session }) => session !== id))
    .sort((one, other) => other.createdAt - one.createdAt);
  const deadline = performance.now() + SCAN_MS;
  for (const { id } of headers) {
    if (performance.now() > deadline) break;
    // One log that cannot be read must not hide the others.
    const [found] = await service.filterEvents(id, [{ kind: "text", text: query }]).catch(() => []);
    if (found === undefined) continue;
    const at = found.text.toLowerCase().indexOf(query.toLowerCase());
    const [from, to] = [Math.max(0, at - SNIPPET_MARGIN), at + query.length + SNIPPET_MARGIN];
    hits.push({ session: id, snippet: found.text.slice(from, to).toWellFormed() });
  }
  return hits;
}
