// What the plugin itself tells the page and scripts. These must work while dshlens is down.

import type { SettingValues } from "../../generated/settings.ts";

export const BASE_PATH = "/api/dshlens";

export interface SidecarState {
  state: "starting" | "running" | "down";
  /** Why it last failed. */
  reason: string | null;
  restarts: number;
}

/** The public answer of `GET status`. */
export interface Status {
  schema: 1;
  version: string;
  sidecar: SidecarState;
  services: Record<"settings" | "storage" | "terminal" | "llm", boolean>;
  settings: SettingValues;
}

/** What is wrong with a configured value, by its key. */
export type Complaints = Record<string, string | undefined>;

export type PluginMessage =
  { kind: "status"; status: Status; complaints: Complaints } | { kind: "refusal"; reason: string };
