// Takes each flag that the command line lacks from its variable in the environment, or else from a configuration file.
import { type Command, Option } from "commander";
import { didYouMean, type Location, RulingError } from "../diagnostics/index.ts";
import { nearestName } from "../diagnostics/suggest.ts";
import { readBytes } from "../disk/files.ts";

/** One flag's values, as they would be typed, and where they came from. */
interface Setting {
  values: string[];
  name: string;
  location: Location;
}

/** What a variable is split at, for each flag that may be repeated. A group's own value holds commas. */
const LISTS = new Map([
  ["models", /[;,\n]/],
  ["redact", /[;,\n]/],
  ["limit", /[;,\n]/],
  ["cors-origin", /[;,\n]/],
  ["group", /[;\n]/],
]);

/** Secrets come from the environment alone, so that neither a list of processes nor a shared file shows one. */
const SECRETS = ["admin-key", "agent-key", "oidc-client-secret"];
/** These belong to other commands, or to tests, which may share a shell with the service. */
const OF_OTHERS = /^RULING_(?:URL|KEY|CODEGEN|CHROMIUM|FIREFOX|REQUIRE_\w+|TEST_\w+)$/;
/** For a Service named `ruling…`, Kubernetes sets variables such as RULING_SERVICE_HOST and RULING_PORT=tcp://… */
const isInjected = (name: string, value: string): boolean =>
  /_SERVICE_(?:HOST|PORT)|_PORT_\d+_/.test(name) || (name.endsWith("_PORT") && /^(?:tcp|udp|sctp):\/\//.test(value));

const variableOf = (name: string): string => `RULING_${name.toUpperCase().replaceAll("-", "_")}`;

export const configOption = (): Option =>
  new Option("--config <file>", "read flags from this YAML or JSON file").env("RULING_CONFIG");

/** Every value is read as text, just as a flag's is. With no `names`, a setting may have any name. */
export async function readConfiguration(file: string, names?: string[]): Promise<Map<string, Setting>> {
  const { isMap, isScalar, isSeq, LineCounter, parseDocument } = await import("yaml");
  const lineCounter = new LineCounter();
  const document = parseDocument(new TextDecoder().decode(await readBytes(file)), {
    lineCounter,
    schema: "failsafe",
    prettyErrors: false,
  });
  function at(offset = 0): Location {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line, character: col };
  }
  const { contents, errors } = document;
  if (errors.length > 0) throw new RulingError("usage", errors[0].message, at(errors[0].pos[0]));
  if (contents !== null && !isMap(contents))
    throw new RulingError(
      "usage",
      "a configuration file maps flags to values",
      at(),
      'write lines such as "port: 8080"',
    );

  const settings = new Map<string, Setting>();
  for (const { key, value } of contents?.items ?? []) {
    const [name, location] = [String(key), at(key.range[0])];
    function refuse(message: string, hint?: string): never {
      throw new RulingError("usage", message, location, hint);
    }
    function textOf(node: unknown): string {
      if (isScalar(node) && node.value !== "") return String(node.value);
      return refuse(LISTS.has(name) ? `each entry of ${name} must be one line of text` : `${name} takes one value`);
    }
    const secret = SECRETS.find((each) => each === name || nearestName(name, [each]));
    if (secret && !names?.includes(name)) refuse(`${name} is a secret`, `set ${variableOf(secret)} in the environment`);
    if (names && !names.includes(name))
      refuse(
        `there is no setting ${JSON.stringify(name)}`,
        didYouMean(name, names) ?? "`ruling serve --help` lists them",
      );
    let values: string[];
    if (LISTS.has(name) && isSeq(value)) values = value.items.map(textOf);
    else if (LISTS.has(name) && isMap(value)) values = value.items.map((pair) => `${pair.key}=${textOf(pair.value)}`);
    else values = [textOf(value)];
    settings.set(name, { values, name, location });
  }
  return settings;
}

/** An empty variable counts as not set, since Compose and Kubernetes make those from missing values. */
const isSet = (variable: string): boolean => !!process.env[variable]?.trim();

/** Whether the flag was typed, or Commander has read it from a variable such as PORT. Both come before the file. */
export function comesBeforeFile(command: Command, name: string): boolean {
  const option = command.options.find((each) => each.name() === name);
  const source = option && command.getOptionValueSource(option.attributeName());
  return source === "cli" || (source === "env" && isSet(option!.envVar!));
}

function readEnvironment(command: Command, names: string[]): Map<string, Setting> {
  const isGiven = (name: string): boolean =>
    isSet(variableOf(name)) || comesBeforeFile(command, name) || (name === "models" && command.args.length > 0);
  const known = new Map([...names, ...SECRETS, "config"].map((name) => [variableOf(name), name]));
  const settings = new Map<string, Setting>();
  for (const [variable, text = ""] of Object.entries(process.env)) {
    if (!variable.startsWith("RULING_") || !isSet(variable) || isInjected(variable, text)) continue;
    const name = known.get(variable);
    if (name !== undefined) {
      const parts = LISTS.has(name) ? text.split(LISTS.get(name)!) : [text];
      settings.set(name, { values: parts.map((part) => part.trim()).filter(Boolean), name: variable, location: {} });
    } else if (!OF_OTHERS.test(variable)) {
      const meant = nearestName(variable.slice("RULING_".length), known.values());
      // A name near that of a setting which is given is the operator's own, as in `--database "$RULING_DATABASE_URL"`.
      if (meant && !isGiven(meant))
        throw new RulingError("usage", `there is no variable ${variable}`, {}, `did you mean ${variableOf(meant)}?`);
      console.error(JSON.stringify({ level: "warn", msg: `${variable} is no setting of the service, and is ignored` }));
    }
  }
  return settings;
}

function parse(option: Option, { values, name, location }: Setting): unknown {
  try {
    if (!option.isBoolean())
      return values.reduce<unknown>(
        (earlier, text) => (option.parseArg ? option.parseArg(text, earlier) : text),
        undefined,
      );
    if (/^(?:true|yes|on|1|false|no|off|0)$/i.test(values[0])) return /^(?:true|yes|on|1)$/i.test(values[0]);
    throw new Error("It must be true or false.");
  } catch (error) {
    const { message, hint } = error as RulingError;
    throw new RulingError("usage", `${name} is not valid. ${message}`, location, hint);
  }
}

/** Sets the command's flags, and gives the paths of the models, for when the command line names none. */
export async function applyConfiguration(command: Command): Promise<string[]> {
  const options = command.options.filter((option) => option.name() !== "config");
  const names = [...options.map((option) => option.name()), "models"];
  const { config } = command.opts<{ config?: string }>();
  const environment = readEnvironment(command, names);
  const file = config ? await readConfiguration(config, names) : undefined;
  for (const option of options) {
    const [name, attribute] = [option.name(), option.attributeName()];
    if (command.getOptionValueSource(attribute) === "cli") continue;
    const setting = environment.get(name) ?? (comesBeforeFile(command, name) ? undefined : file?.get(name));
    if (setting) command.setOptionValue(attribute, parse(option, setting));
  }
  return (environment.get("models") ?? file?.get("models"))?.values ?? [];
}
