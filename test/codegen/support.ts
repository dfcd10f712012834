// Loads a model twice, to compare generated code with the closures.
import { expect } from "vitest";
import { Effects } from "../../src/feel/effects.ts";
import { tightened } from "../../src/feel/limits.ts";
import { loadModel } from "../../src/index.ts";

export const clock = () => new Date("2027-03-04T05:06:07Z");

export function bothWays(source, options = {}) {
  const [generated, closures] = ["always", "off"].map((codegen) => loadModel(source, { ...options, codegen }));
  return comparing(generated, closures);
}

export function comparing(generated, closures) {
  return {
    generated,
    /** Expects one result from both, and says whether the generated code gave it. */
    compare(inputs, given = {}) {
      const settings = { clock, ...given };
      const expected = closures.evaluate(inputs, settings);
      const actual = generated.evaluate(inputs, settings);
      expect(
        actual,
        `on ${JSON.stringify(inputs, (_, value) => (typeof value === "bigint" ? `${value}n` : value))}`,
      ).toEqual(expected);
      expect(JSON.stringify(actual.outputs)).toBe(JSON.stringify(expected.outputs));
      const { program } = generated;
      const isGenerated =
        program
          .request(settings)
          .hot.run(inputs, settings.exact, tightened(program.limits, settings.limits), new Effects(settings)) !==
        undefined;
      return { ...expected, isGenerated };
    },
  };
}

/** Counts the calls with no diagnostic, and those of them that generated code answered. */
export function tally() {
  const counts = { clean: 0, generated: 0 };
  return {
    add({ diagnostics, isGenerated }) {
      counts.clean += Number(diagnostics.length === 0);
      counts.generated += Number(isGenerated);
    },
    share: () => counts.generated / counts.clean,
  };
}
