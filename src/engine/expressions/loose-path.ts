// Compiles a path of a dialect in which an absent entry is simply null.
import { Context, type Shape } from "../../feel/values/context.ts";
import type { ExprOf } from "../../resolve/index.ts";
import { type Compiled, folded } from "./compiled.ts";
import type { Scope } from "./scope.ts";

export function compileLoosePath(expr: ExprOf<"path">, scope: Scope): Compiled {
  const base = scope.compile(expr.base);
  const { code } = base;
  let shape: Shape | undefined;
  let index = -1;
  return folded([base], (run) => {
    const holder = code(run);
    if (!(holder instanceof Context)) return null;
    if (holder.shape !== shape) {
      index = holder.shape.indexOf(expr.name);
      shape = holder.shape;
    }
    return index < 0 ? null : holder.values[index];
  });
}
