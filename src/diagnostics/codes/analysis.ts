// The codes of checks and comparisons of models.
export const analysisCodes = {};
