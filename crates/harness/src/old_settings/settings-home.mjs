// Gives Harness's Settings service another folder in which to look for an old `settings.yaml`.
// The profile's patch puts this row and that service in a scope of their own.

export const name = "dshlens-settings-home";

export function apply(ctx, { home }) {
  ctx.provide("profileContext", { ...ctx.root.get("profileContext"), home });
}
