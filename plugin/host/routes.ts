// Adds and removes model routes through Harness's settings. The list of providers is Harness's.

import { join } from "node:path";
import { keyName } from "./models.ts";
import type { Peer } from "./peer.ts";
import type { ConfigurableProvider, Context, DiscoveredModel } from "./seams.ts";
import { load, need } from "./services.ts";

const API = "openai-completions";
const ACCOUNT = "oauth";
const DEFAULT_MODEL_ROW = "agent-default-model";

export function serveRoutes(ctx: Context, peer: Peer): void {
  const configurable = (): ConfigurableProvider[] => need(ctx, "llm").listConfigurableProviders();
  /** The adapter whose settings hold a table of routes, and that table's key. */
  const routeTable = (): [string, string] => {
    const route = configurable().find(isOptional);
    if (route?.settingsPath[0] === undefined)
      throw new Error("no adapter in Harness takes new routes");
    return [route.settingsNs, route.settingsPath[0]];
  };
  const waysIn = (route: ConfigurableProvider): { id: string; label: string }[] =>
    ctx.get("authorization")?.describe(`${route.settingsNs}/${route.provider}`)?.methods ?? [];
  let discovered: DiscoveredModel[] = [];

  peer.serve("routes/list", () => {
    const active = new Set(
      need(ctx, "llm")
        .listProviders()
        .map(({ id }) => id),
    );
    return configurable().map((route) => ({
      provider: route.provider,
      name: route.displayName,
      active: active.has(route.provider),
      optional: isOptional(route),
      keyName: keyName(ctx, route.provider) ?? null,
      signIn: waysIn(route).find(({ id }) => id === ACCOUNT)?.label ?? null,
      hasNoKeys: waysIn(route).length > 0 && waysIn(route).every(({ id }) => id === ACCOUNT),
    }));
  });

  peer.serve("route/discover", async ({ baseUrl, key }, signal) => {
    discovered = [];
    const server = { baseURL: baseUrl, api: API, apiKey: key };
    discovered = await need(ctx, "llm").discoverModels(routeTable()[0], server, signal);
    return discovered.map(({ id }) => id);
  });

  peer.serve("route/add", async ({ provider, keyName, key, server }) => {
    const [namespace, table] = routeTable();
    const models = server?.models.map((id) => {
      const contextWindow = discovered.find((model) => model.id === id)?.contextWindow;
      return contextWindow === undefined ? { id } : { id, contextWindow };
    });
    const route = {
      apiKeyEnv: keyName,
      ...(server && { api: API, baseURL: server.baseUrl, models }),
    };
    await need(ctx, "settings").update(namespace, { [table]: { [provider]: route } });
    await need(ctx, "credentials").set(keyName, key);
  });

  peer.serve("route/sign-in", async ({ provider }, signal) => {
    const [namespace, table] = routeTable();
    const key = `${namespace}/${provider}`;
    const authorization = need(ctx, "authorization");
    const { status } = await authorization.begin({
      key,
      method: ACCOUNT,
      signal,
      interaction: {
        notify: ({ message, url, code }) =>
          peer.notify("sign-in/notice", { message, url: url ?? null, code: code ?? null }),
        prompt: async ({ message, options = [], signal: isMoot = signal }) => {
          const answer = await peer.request("sign-in/prompt", { message, options }, isMoot);
          if (answer !== null) return answer;
          authorization.cancel(key);
          throw new Error("the sign-in was cancelled");
        },
      },
    });
    if (status !== "authorized") return false;
    await need(ctx, "settings").update(namespace, { [table]: { [provider]: {} } });
    return true;
  });

  peer.serve("route/remove", ({ provider }) => {
    const [namespace, table] = routeTable();
    return need(ctx, "settings").mutate(namespace, [{ op: "unset", path: [table, provider] }]);
  });

  peer.serve("routes/import", async ({ profile }) => {
    const settings = need(ctx, "settings");
    const { loadOptionalPatches } = await load(ctx, "@deepseek-ai/dsh-app-boot");
    const file = join(
      ctx.get("profileContext")?.home ?? "",
      "profiles",
      profile,
      "cordis.patch.yml",
    );
    const wanted = new Set([
      ...configurable().map(({ settingsNs }) => settingsNs),
      DEFAULT_MODEL_ROW,
    ]);
    const imported: string[] = [];
    for (const { id, config } of loadOptionalPatches("dsh", file) ?? []) {
      if (id === undefined || config === undefined || !wanted.has(id)) continue;
      await settings.update(id, config);
      imported.push(id);
    }
    return imported;
  });
}

function isOptional(route: ConfigurableProvider): boolean {
  return route.settingsPath.length === 2;
}
