// Joins the sections of code that is too long for one function.

/**
 * Code that gives a function which runs the sections in turn, until one returns. The variables that several of them name
 * pass through an array, as does `left`. A literal that only looks like a variable costs a place there, and does no harm.
 */
export function chained(sections: readonly string[], parameters: string): string {
  const names = sections.map((text) => new Set(["left", ...(text.match(/\bv\d+\b/g) ?? [])]));
  const lastUse = new Map(names.flatMap((own, at) => Array.from(own, (name) => [name, at])));
  const places = new Map<string, number>();
  const functions = sections.map((text, at) => {
    const own = [...names[at]];
    const loads = own.flatMap((name) => (places.has(name) ? `var ${name} = state[${places.get(name)}];` : []));
    const kept = own.filter((name) => lastUse.get(name)! > at);
    for (const name of kept) places.set(name, places.get(name) ?? places.size);
    const stores = kept.map((name) => `var ${name}; state[${places.get(name)}] = ${name};`);
    return [`function section${at}(state, ${parameters}) {`, ...loads, text, ...stores, "return state;", "}"].join(
      "\n",
    );
  });
  const calls = sections.map((_, at) => `if ((result = section${at}(state, ${parameters})) !== state) return result;`);
  return `${functions.join("\n")}
return (${parameters}) => { const state = new Array(${places.size}); let result; ${calls.join(" ")} };`;
}
