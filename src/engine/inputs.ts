// Reads the caller's inputs: each once, when it is first needed, converted and checked against its type.
import { type Diagnostic, diagnostic, isWorthSeeking, misspellingOf, type Severity } from "../diagnostics/index.ts";
import { interned } from "../feel/host/keys.ts";
import { fromHost, Reader } from "../feel/host/read.ts";
import { spend } from "../feel/limits.ts";
import type { Context } from "../feel/values/context.ts";
import { Fault } from "../feel/values/fault.ts";
import { quote } from "../feel/values/print.ts";
import type { Value } from "../feel/values/value.ts";
import { enforcedType, type GraphNode, isWholeInput } from "../resolve/index.ts";
import { KEY_STEPS } from "./expressions/field.ts";
import type { Code, Run } from "./expressions/run.ts";

/** Among more unknown keys than this, no misspelling is sought: it would cost seconds, and suggest a chance likeness. */
const MAX_SUGGESTED_KEYS = 1000;

/** The caller's keys among which a missing input may stand misspelt. `isKnown` tells the names of other inputs. */
function unknownKeys({ session, inputs }: Run, isKnown: (name: string) => boolean): readonly string[] {
  session.unknownKeys ??= Object.keys(inputs).filter((key) => !isKnown(key));
  return session.unknownKeys;
}

/** The same, where only a hint depends on them. */
export function suggestedKeys(run: Run, isKnown: (name: string) => boolean): readonly string[] {
  const keys = unknownKeys(run, isKnown);
  return isWorthSeeking(run.diagnostics) && keys.length <= MAX_SUGGESTED_KEYS ? keys : [];
}

export class Input {
  declare private readonly node: GraphNode;
  declare private readonly name: string;
  declare private readonly reader: Reader;
  declare private readonly subject: string;
  /** Set for a name such as `constructor`, which every object has. */
  declare private readonly isInherited: boolean;

  /** Gives all inputs as one context, in a model that reads them so. */
  declare private readonly whole: Code | undefined;

  constructor(node: GraphNode, whole?: Code) {
    this.node = node;
    this.whole = whole;
    this.name = interned(node.name);
    this.reader = new Reader(enforcedType(node));
    this.subject = `the input ${quote(node.name)}`;
    this.isInherited = node.name in Object.prototype;
  }

  /** Gives the input's value. Where the caller gave none, `absent` runs. */
  code(absent: Code): Code {
    const { slot } = this.node;
    if (isWholeInput(this.node)) return (run) => (run.globals[slot] as Value) ?? this.accept(run, run.inputs);
    return (run) => {
      const known = run.globals[slot];
      if (known !== undefined) return known as Value;
      if (run.failed !== undefined && run.hasFailed(slot)) return null;
      const raw = this.isInherited && !Object.hasOwn(run.inputs, this.name) ? undefined : run.inputs[this.name];
      return raw === undefined ? absent(run) : this.accept(run, raw);
    };
  }

  accept(run: Run, raw: unknown): Value {
    const { slot } = this.node;
    // A structure is converted once, as a part of the whole.
    const all = typeof raw === "object" ? this.whole?.(run) : undefined;
    const result = (all as Context | undefined)?.get(this.name) ?? fromHost(raw, this.subject, this.reader);
    if (typeof result === "object" && result instanceof Fault)
      return run.guarded(slot, () => run.fail(this, () => this.describe(result, "error")));
    run.globals[slot] = result;
    return result;
  }

  /** The caller's key that seems to be meant for this input, which was not given. */
  misspelling(run: Run, isKnown: (name: string) => boolean): string | undefined {
    const { misspellings } = run.session;
    if (!misspellings.has(this)) {
      const keys = unknownKeys(run, isKnown);
      spend(KEY_STEPS * keys.length);
      misspellings.set(this, misspellingOf(this.name, keys));
    }
    return misspellings.get(this);
  }

  /** Reports that the input was not given. Unless the dialect tolerates it, that is an error. */
  missing(run: Run, isKnown: (name: string) => boolean, isTolerated: boolean): null {
    spend(8);
    const { session } = run;
    const isSought = session.misspellings.has(this) || suggestedKeys(run, isKnown).length > 0;
    const near = isSought ? this.misspelling(run, isKnown) : undefined;
    const fault =
      near !== undefined
        ? new Fault("misspelt-input", `there is no input ${quote(near)}`, `did you mean ${quote(this.name)}?`)
        : isTolerated
          ? new Fault("missing-input", `${this.subject} was not given, so it counts as null`)
          : new Fault("missing-input", `${this.subject} was not given`, "if it has no value, give it as null");
    if (near !== undefined || !isTolerated) return run.fail(this, () => this.describe(fault, "error"));
    run.report(this, () => this.describe(fault, "warning"));
    return null;
  }

  private describe({ code, message, hint }: Fault, severity: Severity): Diagnostic {
    return diagnostic(severity, code, message, { ...this.node.unit.location, input: this.name }, hint);
  }
}
