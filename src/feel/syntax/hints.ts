// What people write as they would in other languages, and FEEL's way.

const symbols: [RegExp, string][] = [
  [/^==/, "FEEL compares with a single ="],
  [/^&&/, 'FEEL writes "and"'],
  [/^\|\|/, 'FEEL writes "or"'],
  [/^(?:!|<>)/, "FEEL writes != and not(…)"],
  [/^['“”„‘’]/, "strings go in straight double quotes"],
  [/^%/, "FEEL has no %: write 0.15 for a share, and modulo(a, b) for a remainder"],
  [/^\^/, "FEEL writes a power as **"],
  [/^(?:[≤≥≠]|=[<>])/, "FEEL writes <=, >= and !="],
  [/^\.\./, "a range goes in brackets: [1..10]"],
  [/^(?:AND|OR|IN|THEN|ELSE|BETWEEN|And|Or|Then|Else)\b/, "FEEL's keywords are in lower case"],
  [/^(?:elseif|elsif|elif)\b/, 'FEEL writes "else if"'],
];

/** The hint for text that starts with something unexpected. */
export const hintAt = (text: string): string | undefined => symbols.find(([pattern]) => pattern.test(text))?.[1];

/** A name may hold spaces, so these phrases parse as names. */
const phrases: [RegExp, string][] = [
  [/ is (?:not )?null$/i, "FEEL writes x = null and x != null"],
  [/ not$/, "FEEL writes not(x in …)"],
  [/^not /, "FEEL writes not(…), with parentheses"],
  [/ mod /, "FEEL writes modulo(a, b)"],
  [/ (?:AND|OR) |^IF /, "FEEL's keywords are in lower case"],
];

/** The hint for a name that is not defined. */
export const hintIn = (name: string): string | undefined => phrases.find(([pattern]) => pattern.test(name))?.[1];

const functions: [RegExp, string][] = [
  [/^round$/i, "FEEL rounds with round half up(n, scale), or to even with decimal(n, scale)"],
  [/^(?:avg|average)$/i, "FEEL writes mean(…)"],
  [/^(?:len|length|size)$/i, "FEEL writes count(list) and string length(string)"],
  [/^(?:pow|power)$/i, "FEEL writes a power as **"],
  [/^mod$/i, "FEEL writes modulo(a, b)"],
  [
    /^(?:is defined|get or else|is empty|is blank|trim|extract|uuid|to json|from json|last day of month)$/,
    'it is one of Camunda\'s extensions, which come with the dialect "camunda"',
  ],
];

/** The hint for a function that FEEL knows by another name. */
export const otherFunction = (name: string): string | undefined =>
  functions.find(([pattern]) => pattern.test(name))?.[1];
