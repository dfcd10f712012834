// A motor tariff with a factor for each postcode, and next year's, in which each factor has moved by up to 8%.
import { seeded } from "../measure.js";

/** `levels` is the number of different factors. `raised` is one postcode whose factor rises by 15%. */
export function tariffs({ postcodes = 8000, levels = 40, isText = true, raised } = {}) {
  const random = seeded(postcodes + levels);
  const codes = Array.from({ length: postcodes }, (_, at) => (isText ? `"P${10_000 + at * 7}"` : `${10_000 + at * 7}`));
  const before = codes.map(() => 0.7 + Math.floor(random() * levels) / levels);
  const after = before.map((factor, at) => factor * (at === raised ? 1.15 : 0.96 + Math.floor(random() * 7) * 0.02));
  const source = (factors) => `# Motor tariff

## Inputs

| Name | Type | Allowed |
| --- | --- | --- |
| Postcode | ${isText ? "text" : "integer"} | |
| Age | integer | [18..99] |
| Years | integer | [0..40] |
| Value | number | [500..150000] |

## Area

Hit policy: first

| Postcode | out: Area |
| --- | --- |
${codes.map((code, at) => `| ${code} | ${factors[at].toFixed(4)} |`).join("\n")}
| - | 1.2 |

## Age Factor

| Age | out: Age Factor |
| --- | --- |
| < 21 | 2.1 |
| [21..30) | 1.4 |
| [30..70) | 1 |
| >= 70 | 1.35 |

## Premium

\`\`\`feel
round half up((280 + Value * 0.01) * Area * Age Factor * (1 - min(Years, 10) * 0.06), 2)
\`\`\`
`;
  return { old: source(before), next: source(after) };
}
