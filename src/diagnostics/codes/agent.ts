// The codes of agent decisions.
export const agentCodes = {
  "agent-needed": "The synchronous `evaluate` met an agent decision that it needs. Use `evaluateAsync`.",
  "agent-failed": "An agent gave no acceptable answer, and the decision's policy is `error`. It counts as null.",
  "agent-fallback": "A warning: an agent gave no acceptable answer, so the fallback decision stands in.",
  "agent-null": "A warning: an agent gave no acceptable answer, and the decision's policy is `null`.",
  "invalid-template": "A prompt is no valid Go template, or names a field that no binding supplies.",
  "invalid-policy": "An agent decision's deadline, retries, fallback or output type cannot be used.",
  "invalid-record": "A file is not a record of an evaluation, or is of a later format.",
};
