// What the service answers. The types come from its schemas, and no code of the service reaches the page.
import type { Replies } from "../../../src/service/operations/catalogue.ts";

export type { Replies };
export type KeyInfo = Replies["describe-key"];
export type Permission = KeyInfo["permissions"][number];
export type StoredKey = Replies["list-keys"]["keys"][number];
export type ModelSummary = Replies["list-models"]["models"][number];
export type Version = ModelSummary["latest"];
export type Versions = Replies["list-versions"];
export type Status = Versions["versions"][number]["status"];
export type VersionSource = Replies["read-version"];
export type Activation = Replies["list-activations"]["activations"][number];
export type Logged = Replies["list-decisions"]["evaluations"][number];
export type Explained = Replies["get-decision"];
export type Values = Logged["inputs"];
export type Chart = Replies["render-chart"];
