// What the service answers, as docs/api.md describes it.
import type { Diagnostic, DialectName, HostValue, Trace } from "ruling";

export type Permission = "evaluate" | "read-log" | "deploy" | "activate" | "administer";
export type Values = Record<string, HostValue>;

export interface KeyInfo {
  id: string;
  name: string;
  permissions: Permission[];
  models: string[] | null;
  expiresAt: string | null;
}

export interface StoredKey extends KeyInfo {
  createdAt: string;
  revokedAt: string | null;
}

export interface Version {
  version: string;
  number: number;
  name: string;
  format: "dmn" | "vdj";
  errors: number;
  deployedAt: string;
  deployedBy: { id: string; name: string };
}

export interface ModelSummary {
  id: string;
  name: string;
  active: Version | null;
  latest: Version;
}

export type Status = "draft" | "active" | "retired";

export interface Versions {
  active: string | null;
  latest: string;
  versions: (Version & { status: Status })[];
}

export interface VersionSource extends Version {
  source: string;
  dialect?: DialectName;
  imports: { key: string; model: string; number: number; source?: string }[];
}

export interface Deployed extends Version {
  model: string;
  active: boolean;
  created: boolean;
  diagnostics: Diagnostic[];
}

export interface Activation {
  kind: "activation" | "rollback";
  number: number;
  note: string | null;
  at: string;
  by: { name: string };
}

export interface Logged {
  id: string;
  model: string;
  number: number;
  time: string;
  key: string;
  inputs: Values;
  outputs: Values;
  failed: boolean;
  redacted?: string[];
}

export interface Explained extends Logged {
  diagnostics: Diagnostic[];
  trace?: Trace;
  record: object;
  differences?: unknown[];
}

export type Chart =
  | { status: "ok"; chartType: string; svg: string; a11yDescription: string; warnings?: { message: string }[] }
  | { status: "error"; errors: { message: string; hint?: string }[] };
