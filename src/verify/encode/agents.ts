// Encodes an agent decision as an unknown function of its bindings.
import type { AgentExpr } from "../../resolve/index.ts";
import type { Term } from "../smt/terms.ts";
import * as t from "../smt/terms.ts";
import type { Encoder, Locals } from "./encoder.ts";
import { failureOf } from "./encoding.ts";
import { declare } from "./inputs.ts";
import { constant, either, is, NULL, type Symbolic } from "./symbolic.ts";
import { partsOfCall } from "./unknown.ts";

/** An agent may give any answer of its type, and gives the same answer to the same question. */
export function agentDecision(encoder: Encoder, expr: AgentExpr, locals: Locals): Symbolic {
  const { encoding } = encoder;
  const { source, bindings, types, validator, fallback, location } = expr;
  const name = location.decision ?? location.knowledgeModel!;
  const args = bindings.map(({ value }) => encoder.encode(value, locals));
  const key = JSON.stringify([source, types.map((type) => [type.name, type.constraints.map(({ text }) => text)])]);
  const part = partsOfCall(encoding, { name: `the answer of ${name}`, key }, args);
  const usage = encoder.world.usageOf(expr);
  const termOf = (steps: readonly unknown[], role: string, sort: t.Sort): Term =>
    part(`${encoding.idOf(JSON.stringify(steps.slice(1)))} ${role}`, sort);
  const description = { types, usages: usage ? [usage] : [], isNullable: false };
  const { value: answer, assumptions } = declare(encoding, { termOf, isAnswer: true }, name, description);
  for (const assumption of assumptions) encoding.assumptions.add(assumption);
  encoding.assumptions.add(`${name} gives the same answer to the same question, with no part of it null.`);

  const judged = encoding.capture(() => {
    const [{ form }] = validator ? encoder.encode(validator, locals) : NULL;
    return form.kind === "function" ? form.call([answer], undefined) : constant(true);
  });
  const isValid = judged.value ? t.and(is(judged.value, true), t.not(failureOf(judged))) : part("valid", "bool");
  if ((source.policy?.onFailure ?? "error") === "error") {
    encoding.assumptions.add(`${name} gets a valid answer from its agent.`);
    encoding.raise({ excluded: t.not(isValid) });
    encoder.answers.set(name, answer);
    return answer;
  }
  const isAnswered = t.and(part("answers", "bool"), isValid);
  encoder.answers.set(name, either(isAnswered, answer, NULL));
  return either(
    isAnswered,
    answer,
    fallback ? encoding.under(t.not(isAnswered), () => encoder.encode(fallback, locals)) : NULL,
  );
}
