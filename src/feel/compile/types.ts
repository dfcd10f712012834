// Resolves the types that expressions name.
import { didYouMean } from "../../diagnostics/index.ts";
import type { TypeNode } from "../syntax/tree.ts";
import { Fault } from "../values/fault.ts";
import { quote } from "../values/print.ts";
import { anyType, defineType, type FeelType, listType } from "../values/type.ts";
import { kindBits } from "../values/value.ts";
import type { Compiled, Scope } from "./scope.ts";

/** Compiles something that needs types. Where one of them is unknown, the result is that error. */
export function withTypes(scope: Scope, compile: (resolve: (node: TypeNode) => FeelType) => Compiled): Compiled {
  const { types } = scope.environment;
  let broken: Compiled | undefined;
  const compiled = compile(resolve);
  return broken ?? compiled;

  function resolve(node: TypeNode): FeelType {
    const text = scope.location.text?.slice(node.start, node.end) ?? node.kind;
    switch (node.kind) {
      case "named": {
        const type = types.get(node.name);
        if (type) return type;
        const fault = new Fault(
          "unknown-type",
          `there is no type ${quote(node.name)}`,
          didYouMean(node.name, types.keys()),
        );
        broken = scope.broken(fault, scope.site(node));
        return anyType;
      }
      case "list":
        return listType(resolve(node.item));
      case "range":
        return defineType(text, kindBits.range, { item: resolve(node.item) });
      case "context":
        return defineType(text, kindBits.context, {
          fields: node.fields.map(({ name, type }) => ({ name, type: resolve(type) })),
        });
      case "function":
        return defineType(text, kindBits.function, {
          signature: { parameters: node.parameters.map(resolve), result: resolve(node.result) },
        });
    }
  }
}
