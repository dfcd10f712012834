// The codes of models written for other tools.
export const dialectCodes = {
  "ambiguous-dialect":
    "The file names no Camunda version, and 7 and 8 answer differently here. The `dialect` option settles it.",
  "assertion-failed": "The condition of Camunda's `assert` is not true. It ends the evaluation.",
  "conversion-failed":
    "A value cannot be converted to the type that Camunda 7, Flowable or a JUEL operator needs. It ends the evaluation.",
  "undeclared-requirement":
    "A note from `check`: logic uses an element that it does not list as required. Verdict allows that, and DMN does not.",
  "ignored-default":
    "A warning: a table has default outputs, which Camunda 7 and Flowable do not read, and Drools only if every output has one.",
};
