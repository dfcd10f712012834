// Reads the caller's inputs: each once, when it is first needed, converted and checked against its type.
import { diagnostic, isWorthSeeking, misspellingOf } from "../diagnostics/index.ts";
import { interned } from "../feel/host/keys.ts";
import { fromHost, Reader } from "../feel/host/read.ts";
import { spend } from "../feel/limits.ts";
import { Fault } from "../feel/values/fault.ts";
import { quote } from "../feel/values/print.ts";
import type { Value } from "../feel/values/value.ts";
import { enforcedType, type GraphNode } from "../resolve/index.ts";
import type { Code, Run } from "./expressions/run.ts";

/** Among more unknown keys than this, no misspelling is sought: it would cost seconds, and suggest a chance likeness. */
const MAX_SUGGESTED_KEYS = 1000;

/** The caller's keys among which a missing input may stand misspelt. `isKnown` tells the names of other inputs. */
export function unknownKeys(run: Run, isKnown: (name: string) => boolean): readonly string[] {
  const { session } = run;
  session.unknownKeys ??= Object.keys(run.inputs).filter((key) => !isKnown(key));
  return isWorthSeeking(run.diagnostics) && session.unknownKeys.length <= MAX_SUGGESTED_KEYS ? session.unknownKeys : [];
}

export class Input {
  declare private readonly node: GraphNode;
  declare private readonly name: string;
  declare private readonly reader: Reader;
  declare private readonly subject: string;
  /** Set for a name such as `constructor`, which every object has. */
  declare private readonly isInherited: boolean;

  constructor(node: GraphNode) {
    this.node = node;
    this.name = interned(node.name);
    this.reader = new Reader(enforcedType(node));
    this.subject = `the input ${quote(node.name)}`;
    this.isInherited = node.name in Object.prototype;
  }

  /** Gives the input's value. Where the caller gave none, `absent` runs. */
  code(absent: Code): Code {
    const { slot } = this.node;
    return (run) => {
      const known = run.globals[slot];
      if (known !== undefined) return known as Value;
      const raw = this.isInherited && !Object.hasOwn(run.inputs, this.name) ? undefined : run.inputs[this.name];
      return raw === undefined ? absent(run) : this.accept(run, raw);
    };
  }

  accept(run: Run, raw: unknown): Value {
    const result = fromHost(raw, this.subject, this.reader);
    const value = typeof result === "object" && result instanceof Fault ? this.report(run, result) : result;
    run.globals[this.node.slot] = value;
    return value;
  }

  /** Reports that the input was not given. Unless the dialect tolerates it, that is an error. */
  missing(run: Run, isKnown: (name: string) => boolean, isTolerated: boolean): null {
    spend(8);
    if (run.session.reported.has(this)) return null;
    const near = misspellingOf(this.name, unknownKeys(run, isKnown));
    if (near !== undefined)
      return this.report(
        run,
        new Fault("misspelt-input", `there is no input ${quote(near)}`, `did you mean ${quote(this.name)}?`),
      );
    const message = `${this.subject} was not given, so it counts as null`;
    const hint = isTolerated ? undefined : "if it has no value, give it as null";
    return this.report(run, new Fault("missing-input", message, hint), isTolerated);
  }

  private report(run: Run, { code, message, hint }: Fault, isWarning = false): null {
    const location = { ...this.node.unit.location, input: this.name };
    return run.report(this, () => diagnostic(isWarning ? "warning" : "error", code, message, location, hint));
  }
}
