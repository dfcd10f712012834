// The codes of models written for other tools.
export const dialectCodes = {};
