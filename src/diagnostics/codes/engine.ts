// The codes of expressions, models and their evaluation.
export const engineCodes = {
  "limit-exceeded": "A limit on steps, depth or size was passed. The message names it.",
};
