// Stands for generate.ts in browsers. See vite.config.ts.
export const generate = (): undefined => undefined;
