// Model routes and keys, as Harness's own services describe them.

import type { Peer } from "./peer.ts";
import type { Context } from "./seams.ts";
import { field, need } from "./services.ts";
import type { Sessions } from "./sessions.ts";

export function serveModels(ctx: Context, peer: Peer, sessions: Sessions): void {
  peer.serve("models/list", () => {
    const llm = need(ctx, "llm");
    return Promise.all(
      llm.listProviders().map(async (provider) => {
        // One provider that cannot list its models must not hide the others.
        const listed = await llm.listModels(provider.id).catch(() => []);
        const models = listed.map(async ({ id, name }) => {
          const info = await llm.resolveModelInfo(provider.id, id).catch(() => undefined);
          return { id, name, reasoningEfforts: info?.reasoning?.efforts.map(({ id }) => id) ?? [] };
        });
        return { id: provider.id, name: provider.name, models: await Promise.all(models) };
      }),
    );
  });
  peer.serve(
    "model/select",
    async ({ session, asDefault, route: { reasoningEffort, ...route } }) => {
      const selection = reasoningEffort === null ? route : { ...route, reasoningEffort };
      sessions.get(session).selection.current = selection;
      if (!asDefault) return null;
      return need(ctx, "agentDefaultModel")
        .saveSelection(selection)
        .then(() => null, String);
    },
  );
  peer.serve("key/check", async ({ provider }) => {
    const name = keyName(ctx, provider);
    if (name === undefined) return null;
    return { name, configured: (await need(ctx, "credentials").describe(name)).configured };
  });
  peer.serve("key/store", ({ name, value }) => need(ctx, "credentials").set(name, value));
}

/** The credential that a route's configuration points at. */
export function keyName(ctx: Context, provider: string): string | undefined {
  const route = need(ctx, "llm")
    .listConfigurableProviders()
    .find((route) => route.provider === provider);
  if (route === undefined) return undefined;
  const row = [...need(ctx, "loader").entries()].find((row) => row.options.id === route.settingsNs);
  const name = [...route.settingsPath, "apiKeyEnv"].reduce(field, row?.fiber?.config);
  return typeof name === "string" ? name : undefined;
}
