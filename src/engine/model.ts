// A loaded model: the engine's public interface.

import type { Diagnostic } from "../diagnostics/index.ts";
import type { Inputs } from "../feel/host/inputs.ts";
import { type Exactness, type HostValue, toHost } from "../feel/host/write.ts";
import { type Limits, metered } from "../feel/limits.ts";
import type { Decimal } from "../feel/values/number.ts";
import type { FeelType } from "../feel/values/type.ts";
import type { Definitions } from "../model/index.ts";
import {
  type Document,
  type GraphNode,
  inputsOf,
  type Linker,
  type ResolvedModel,
  resolveModel,
  type Selection,
} from "../resolve/index.ts";
import { type AsyncOptions, consult, type EvaluateOptions, type Evaluation, evaluate } from "./evaluate.ts";
import type { CodeGenerator } from "./hot.ts";
import { evaluator } from "./operation.ts";
import { Program } from "./program.ts";

/** The types of a model's inputs and outputs, as `ruling types` writes them. */
export interface ModelTypes {
  inputs: object;
  outputs: object;
}

export interface Untyped {
  inputs: Inputs;
  outputs: Record<string, HostValue>;
}

export interface Variable {
  name: string;
  type: FeelType;
  optional: boolean;
  /** False for an input that only the expressions name. */
  declared: boolean;
}

type NameIn<Types extends ModelTypes> = keyof Types["outputs"] & string;

/** A value's type with its numbers as the option `exact` gives them. */
type WithNumbers<Value, Exact> = Value extends number
  ? Exact extends true
    ? Decimal
    : Exact extends "auto"
      ? Value | Decimal
      : Value
  : Value extends object
    ? { [Key in keyof Value]: WithNumbers<Value[Key], Exact> }
    : Value;

/** The outputs of the named decisions, some of them for a service, or else the final ones. */
type Selected<Outputs, Name, Service> = [Name] extends [never]
  ? [Service] extends [never]
    ? Outputs
    : Partial<Outputs>
  : Required<Pick<Outputs, Name & keyof Outputs>>;

/** The options that decide the type of a result, each as the caller wrote it. */
interface Choices<Name, Service, Exact, Traced> {
  decision?: Name | readonly Name[];
  service?: Service;
  exact?: Exact;
  trace?: Traced;
}

/** An evaluation that is known to hold a part where the options surely ask for it. */
type Holding<Part extends "trace" | "record", Asked> = [Asked] extends [true]
  ? Required<Pick<Evaluation, Part>>
  : unknown;

type ResultOf<Types extends ModelTypes, Name, Service, Exact, Traced> = Evaluation<
  string extends NameIn<Types> ? Types["outputs"] : WithNumbers<Selected<Types["outputs"], Name, Service>, Exact>
> &
  Holding<"trace", Traced>;

export interface Model<Types extends ModelTypes = Untyped> {
  /** Never set. `Required` makes TypeScript compare models by their members, so that a typed one is also a `Model`. */
  readonly types?: Required<Types>;
  /** The model as it was read. */
  readonly definitions: Definitions;
  /** Problems found at load. */
  readonly diagnostics: readonly Diagnostic[];
  /** Whether it holds any agent decision. */
  readonly hasAgents: boolean;
  /** The inputs that a selection may read, and the outputs that it gives. */
  describe(selection?: Selection): { inputs: Variable[]; outputs: Variable[] };
  evaluate<
    Name extends NameIn<Types> = never,
    Service extends string = never,
    Exact extends Exactness = false,
    Traced extends boolean = false,
  >(
    inputs?: Types["inputs"],
    options?: Omit<EvaluateOptions, keyof Choices<never, never, never, never>> & Choices<Name, Service, Exact, Traced>,
  ): ResultOf<Types, Name, Service, Exact, Traced>;
  /** As `evaluate`, where agent decisions may be needed or a record is wanted. */
  evaluateAsync<
    Name extends NameIn<Types> = never,
    Service extends string = never,
    Exact extends Exactness = false,
    Traced extends boolean = false,
    Recorded extends boolean = false,
  >(
    inputs?: Types["inputs"],
    options?: Omit<AsyncOptions, keyof Choices<never, never, never, never> | "record"> &
      Choices<Name, Service, Exact, Traced> & { record?: Recorded },
  ): Promise<ResultOf<Types, Name, Service, Exact, Traced> & Holding<"record", Recorded>>;
  /** What a record knows the model by. */
  hash(): Promise<string>;
}

const NO_OPTIONS: EvaluateOptions = {};

export class CompiledModel implements Model {
  readonly definitions: Definitions;
  readonly diagnostics: readonly Diagnostic[];
  readonly hasAgents: boolean;
  readonly resolved: ResolvedModel;
  readonly program: Program;

  /** `diagnostics` holds what the readers found, and receives the rest. */
  constructor(root: Document, linker: Linker, limits: Limits, diagnostics: Diagnostic[], generator?: CodeGenerator) {
    this.definitions = root.definitions;
    this.diagnostics = diagnostics;
    this.resolved = metered(limits, () => resolveModel(root, linker, evaluator, diagnostics));
    this.hasAgents = this.resolved.hasAgents;
    this.program = new Program(this.resolved, limits, diagnostics, generator);
  }

  describe(selection: Selection = NO_OPTIONS): { inputs: Variable[]; outputs: Variable[] } {
    const request = this.program.request({ decision: selection.decision, service: selection.service });
    const variable = ({ name, type, element, isDeclared }: GraphNode): Variable => ({
      name,
      type,
      optional: element.variable?.optional ?? false,
      declared: isDeclared,
    });
    return {
      inputs: inputsOf(request).map(variable),
      outputs: request.outputs.map(({ node, name }) => ({ ...variable(node), name })),
    };
  }

  evaluate<Traced extends boolean = false>(
    inputs?: Inputs,
    options?: Omit<EvaluateOptions, "trace"> & { trace?: Traced },
  ): Evaluation & Holding<"trace", Traced>;
  evaluate(inputs: Inputs = {}, options = NO_OPTIONS): Evaluation {
    return evaluate(this.program, inputs, options);
  }

  evaluateAsync<Traced extends boolean = false, Recorded extends boolean = false>(
    inputs?: Inputs,
    options?: Omit<AsyncOptions, "trace" | "record"> & { trace?: Traced; record?: Recorded },
  ): Promise<Evaluation & Holding<"trace", Traced> & Holding<"record", Recorded>>;
  async evaluateAsync(inputs: Inputs = {}, options: AsyncOptions = NO_OPTIONS): Promise<Evaluation> {
    const isPlain = !this.hasAgents && !options.record && !options.signal?.aborted;
    if (!isPlain) return consult(this.program, inputs, options, toHost);
    if (options.trace) return this.evaluate(inputs, options);
    // A promise looks for `then` on its value, unless V8 sees the literal that makes it.
    const { outputs, diagnostics } = this.evaluate(inputs, options);
    return { outputs, diagnostics };
  }

  hash(): Promise<string> {
    return this.program.hash();
  }
}
