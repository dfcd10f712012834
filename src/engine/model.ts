// A loaded model: the engine's public interface.
import type { Diagnostic } from "../diagnostics/index.ts";
import type { Inputs } from "../feel/host/inputs.ts";
import { type HostValue, toHost } from "../feel/host/write.ts";
import { type Limits, metered } from "../feel/limits.ts";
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

/** An evaluation that is known to hold the parts that its options asked for. */
type With<Types extends ModelTypes, Part extends "trace" | "record"> = Evaluation<Types["outputs"]> &
  Required<Pick<Evaluation, Part>>;

export interface Model<Types extends ModelTypes = Untyped> {
  /** The model as it was read. */
  readonly definitions: Definitions;
  /** Problems found at load. */
  readonly diagnostics: readonly Diagnostic[];
  /** Whether it holds any agent decision. */
  readonly hasAgents: boolean;
  /** The inputs that a selection may read, and the outputs that it gives. */
  describe(selection?: Selection): { inputs: Variable[]; outputs: Variable[] };
  evaluate(inputs: Types["inputs"], options: EvaluateOptions & { trace: true }): With<Types, "trace">;
  evaluate(inputs?: Types["inputs"], options?: EvaluateOptions): Evaluation<Types["outputs"]>;
  /** As `evaluate`, where agent decisions may be needed or a record is wanted. */
  evaluateAsync(
    inputs: Types["inputs"],
    options: AsyncOptions & { trace: true; record: true },
  ): Promise<With<Types, "trace" | "record">>;
  evaluateAsync(inputs: Types["inputs"], options: AsyncOptions & { trace: true }): Promise<With<Types, "trace">>;
  evaluateAsync(inputs: Types["inputs"], options: AsyncOptions & { record: true }): Promise<With<Types, "record">>;
  evaluateAsync(inputs?: Types["inputs"], options?: AsyncOptions): Promise<Evaluation<Types["outputs"]>>;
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
  constructor(root: Document, linker: Linker, limits: Limits, diagnostics: Diagnostic[]) {
    this.definitions = root.definitions;
    this.diagnostics = diagnostics;
    this.resolved = metered(limits, () => resolveModel(root, linker, evaluator, diagnostics));
    this.hasAgents = this.resolved.hasAgents;
    this.program = new Program(this.resolved, limits, diagnostics);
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

  evaluate(inputs: Inputs, options: EvaluateOptions & { trace: true }): With<Untyped, "trace">;
  evaluate(inputs?: Inputs, options?: EvaluateOptions): Evaluation;
  evaluate(inputs: Inputs = {}, options = NO_OPTIONS): Evaluation {
    return evaluate(this.program, inputs, options);
  }

  evaluateAsync(
    inputs: Inputs,
    options: AsyncOptions & { trace: true; record: true },
  ): Promise<With<Untyped, "trace" | "record">>;
  evaluateAsync(inputs: Inputs, options: AsyncOptions & { trace: true }): Promise<With<Untyped, "trace">>;
  evaluateAsync(inputs: Inputs, options: AsyncOptions & { record: true }): Promise<With<Untyped, "record">>;
  evaluateAsync(inputs?: Inputs, options?: AsyncOptions): Promise<Evaluation>;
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
