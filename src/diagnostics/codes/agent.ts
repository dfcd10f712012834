// The codes of agent decisions.
export const agentCodes = {};
