// The known reasons for a difference. docs/kie.md explains each.
const errorsOf = ({ diagnostics }) => diagnostics.filter(({ severity }) => severity === "error");
const hasError = (outcome, test) => errorsOf(outcome).some(test);
const droolsSays = ({ reply }, pattern) =>
  reply.messages.some(({ severity, message }) => severity === "ERROR" && pattern.test(message));
/** These models call their imports as services. */
const isImported = ({ decision }) => decision?.includes(".");
const onlyRulingFails = ({ ours, theirs }) => ours.failed && !theirs.failed;

export const reasons = [
  {
    reason: "Ruling does not run Java functions",
    explains: (outcome) =>
      onlyRulingFails(outcome) && hasError(outcome, ({ message }) => /Java function/.test(message)),
  },
  {
    reason: "after an error in a called knowledge model or service, Drools reports it but goes on with null",
    explains: (outcome) =>
      onlyRulingFails(outcome) &&
      droolsSays(outcome, /./) &&
      hasError(outcome, ({ location }) => location.knowledgeModel || isImported(location)),
  },
  {
    reason: "a field that is absent beside one of nearly its name is null in Drools, and an error in Ruling",
    explains: (outcome) => onlyRulingFails(outcome) && hasError(outcome, ({ code }) => code === "misspelt-input"),
  },
  {
    reason: "MIN and MAX of nothing but null are null in Drools, and an error in Ruling",
    explains: (outcome) =>
      onlyRulingFails(outcome) &&
      /aggregation="M(?:IN|AX)"|\bm(?:in|ax)\(/.test(outcome.logic) &&
      hasError(outcome, ({ message }) => message === "cannot compare null with null"),
  },
  {
    reason: "this Drools orders null in <= and >=, a fault of its own",
    explains: ({ logic, diagnostics }) =>
      /\S [<>]= /.test(logic) && diagnostics.some(({ code }) => code === "null-comparison"),
  },
  {
    reason: 'an error in an operand that "and" or "or" does not need fails the decision only in Drools',
    explains: ({ ours, theirs, logic, diagnostics }) =>
      theirs.failed && !ours.failed && / (?:and|or) /.test(logic) && diagnostics.length > 0,
  },
];
