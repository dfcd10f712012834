// Turns scores into probabilities, and fits those to how often answers prove right.

/** Replaces scores by probabilities. `sharpness` is the inverse temperature: below 1 it evens them out. */
export function softmax(scores: Float64Array, sharpness = 1): Float64Array {
  let highest = -Infinity;
  for (let at = 0; at < scores.length; at++) if (scores[at] > highest) highest = scores[at];
  let sum = 0;
  for (let at = 0; at < scores.length; at++) {
    scores[at] = Math.exp((scores[at] - highest) * sharpness);
    sum += scores[at];
  }
  for (let at = 0; at < scores.length; at++) scores[at] /= sum;
  return scores;
}

const DECAY_STEPS = 32;
const DECAYS = new Float64Array(32 * DECAY_STEPS).map((_, step) => Math.exp(-step / DECAY_STEPS));

/**
 * `Math.exp(-x)` for an `x` of at least 0, to eight digits, from a table and a short series. V8 calls out of the compiled
 * code for each `Math.exp`, which with 150 routes is an eighth of a request's time.
 */
function decay(x: number): number {
  const scaled = x * DECAY_STEPS + 0.5;
  if (scaled >= DECAYS.length) return 0;
  const step = scaled | 0;
  const rest = step / DECAY_STEPS - x;
  return DECAYS[step] * (1 + rest * (1 + rest * (0.5 + rest * (1 / 6))));
}

/** The log-odds of one label against all the others. */
export function logOdds(scores: Float64Array, label: number): number {
  let rival = -Infinity;
  for (let at = 0; at < scores.length; at++) if (at !== label && scores[at] > rival) rival = scores[at];
  let sum = 0;
  for (let at = 0; at < scores.length; at++) if (at !== label) sum += decay(rival - scores[at]);
  return scores[label] - rival - Math.log(sum);
}

export const sigmoid = (x: number): number => 1 / (1 + Math.exp(-x));

export const roundProbability = (probability: number): number => Math.round(probability * 1000) / 1000;

/** The probability at `x` is `sigmoid(slope * x + offset)`. */
export interface Curve {
  slope: number;
  offset: number;
}

/** Logistic regression on one number. It stays near `prior` while there are few points, and so never claims certainty. */
export function fitCurve(points: readonly { x: number; hit: boolean; weight: number }[], prior: Curve): Curve {
  let { slope, offset } = prior;
  for (let round = 0; round < 100; round++) {
    let [bySlope, byOffset] = [slope - prior.slope, offset - prior.offset];
    let [slopes, mixed, offsets] = [1, 0, 1];
    for (const { x, hit, weight } of points) {
      const probability = sigmoid(slope * x + offset);
      const error = weight * (probability - Number(hit));
      const spread = weight * probability * (1 - probability);
      bySlope += error * x;
      byOffset += error;
      slopes += spread * x * x;
      mixed += spread * x;
      offsets += spread;
    }
    const determinant = slopes * offsets - mixed * mixed;
    const slopeStep = (offsets * bySlope - mixed * byOffset) / determinant;
    const offsetStep = (slopes * byOffset - mixed * bySlope) / determinant;
    // Newton's method overshoots from afar, so steps are kept short.
    const damping = Math.max(1, 4 * Math.hypot(slopeStep, offsetStep));
    slope -= slopeStep / damping;
    offset -= offsetStep / damping;
  }
  return { slope, offset };
}

/** The sharpness at which `softmax` gives held-out samples' labels the highest likelihood. */
export function fitSharpness(heldOut: readonly { scores: Float64Array; label: number }[]): number {
  const loss = (sharpness: number) =>
    heldOut.reduce((sum, { scores, label }) => sum - Math.log(softmax(scores.slice(), sharpness)[label]), 0);
  let hundredths = 5;
  while (hundredths < 300 && loss((hundredths + 1) / 100) < loss(hundredths / 100)) hundredths++;
  return hundredths / 100;
}
