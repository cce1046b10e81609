// The plugin's settings, which Harness keeps for each profile in the row `dshlens`.

import z, { type Schema } from "@deepseek-ai/schemastery";
import type { Configuration } from "../generated/protocol.ts";
import { SETTINGS, type SettingField, type SettingValues } from "../generated/settings.ts";
import type { Peer } from "./peer.ts";
import type { Context } from "./seams.ts";
import { field, need } from "./services.ts";

const ROW = "dshlens";

type Values = SettingValues & { binary: string };

function schemaOf({ default: usual, description, range, live }: SettingField): Schema {
  const plain = typeof usual === "boolean" ? z.boolean() : z.string();
  const typed = range ? z.number().step(1).min(range[0]).max(range[1]) : plain;
  // A mistake in one value must not keep the plugin from loading.
  const schema = typed.default(usual).description(description).loose();
  return (live && schema.volatile?.()) || schema;
}

export const Config: Schema = z.object(
  Object.fromEntries(SETTINGS.map((setting) => [setting.key, schemaOf(setting)])),
);

/** `values` are those that Harness has applied, and `configuration` is for dshlens to check. */
export function readSettings(ctx: Context): { values: Values; configuration: Configuration } {
  const row = [...need(ctx, "loader").entries()].find((row) => row.options.id === ROW);
  const applied: Record<string, unknown> = {};
  const written: Record<string, unknown> = {};
  for (const { key, default: usual } of SETTINGS) {
    applied[key] = field(row?.fiber?.config, key) ?? usual;
    const value = field(row?.options.config, key) ?? applied[key];
    // An object there is an expression, which the loader has evaluated.
    written[key] = typeof value === "object" && !Array.isArray(value) ? applied[key] : value;
  }
  const writable = ctx.get("settings")?.writable ?? false;
  const hasStorage = ctx.get("storageDomain") !== undefined;
  return { values: applied as Values, configuration: { values: written, writable, hasStorage } };
}

export function serveSettings(ctx: Context, peer: Peer, onChange: () => void): void {
  // The event is meant for the row's own context, which `ctx` need not be.
  ctx.on("loader/volatile-update", onChange, { global: true });
  peer.serve("setting/change", async ({ key, value }) => {
    await need(ctx, "settings").update(ROW, { [key]: value });
    onChange();
  });
}
