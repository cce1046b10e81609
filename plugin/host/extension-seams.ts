// Seams that one command each needs. Without one, that command says what is missing.

import type { Agent, Disposer } from "./seams.ts";

export interface ExtensionServices {
  workspaceChanges: {
    summary(session: string, seq: number): ChangeSummary | undefined;
    diff(
      session: string,
      seq: number,
      index: number,
      signal: AbortSignal,
    ): Promise<Diff | undefined>;
  };
  worktrees: {
    create(
      agent: Agent,
      request: { name?: string },
      signal: AbortSignal,
    ): Promise<{ path: string }>;
  };
  permissionPresets: {
    names: string[];
    resolve(name: string): { sandbox: string; approval: string; description?: string };
  };
  pluginManager: {
    listBundles(): Bundle[] | Promise<Bundle[]>;
    setBundleEnabled(name: string, enabled: boolean): Promise<BundleChange>;
    installBundle(spec: string): Promise<BundleChange>;
    removeBundle(name: string): Promise<BundleChange>;
  };
  authorization: {
    describe(key: string): { methods: { id: string; label: string }[] } | undefined;
    cancel(key: string): void;
    begin(request: {
      key: string;
      method: string;
      signal: AbortSignal;
      interaction: Interaction;
    }): Promise<{ status: string }>;
  };
}

export interface Logger {
  exporter(sink: {
    levels: { default: number };
    export(message: { args: unknown[] }): void;
  }): Disposer;
}

interface ChangeSummary {
  turn: number;
  cwd: string;
  files: { path: string; display: string; added: number; deleted: number }[];
  total: number;
  added: number;
  deleted: number;
}

interface Diff {
  kind: string;
  before?: boolean;
  after?: boolean;
  hunks?: { oldStart: number; newStart: number; lines: string[] }[];
}

interface Bundle {
  name: string;
  enabled: boolean;
  readOnlyReason?: string;
  error?: { code: string };
}

interface BundleChange {
  application: string;
  error?: { code: string; diagnostic?: string };
}

interface Interaction {
  notify(notice: { message: string; url?: string; code?: string }): void;
  prompt(prompt: {
    message: string;
    options?: { id: string; label: string }[];
    signal?: AbortSignal;
  }): Promise<string>;
}
