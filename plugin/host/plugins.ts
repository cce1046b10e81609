// The profile's bundles, through Harness's plugin manager.

import type { Peer } from "./peer.ts";
import type { Context } from "./seams.ts";
import { need } from "./services.ts";

export function servePlugins(ctx: Context, peer: Peer): void {
  peer.serve("plugins/list", async () =>
    (await need(ctx, "pluginManager").listBundles()).map(
      ({ name, enabled, readOnlyReason, error }) => ({
        name,
        enabled,
        optional: readOnlyReason === undefined,
        failure: error?.code ?? null,
      }),
    ),
  );
  peer.serve("plugin/change", async ({ name, change }) => {
    const manager = need(ctx, "pluginManager");
    const { error } = await {
      enable: () => manager.setBundleEnabled(name, true),
      disable: () => manager.setBundleEnabled(name, false),
      install: () => manager.installBundle(name),
      remove: () => manager.removeBundle(name),
    }[change]();
    if (error) throw new Error([error.code, error.diagnostic].filter(Boolean).join(": "));
  });
}
