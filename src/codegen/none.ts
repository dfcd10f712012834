// Stands for generate.ts in browsers, and in the commands that end before any model is hot. See vite.config.ts.
export const generate = (): undefined => undefined;
