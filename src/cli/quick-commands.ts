// The short-lived subcommands, which start no threads. quick.ts bundles them, and bin.ts sends them there.
export const quickCommands = ["check", "convert", "eval", "feel", "fmt", "replay", "route", "test", "types"] as const;
