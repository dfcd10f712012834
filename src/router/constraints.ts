// The values and lengths that the route contract allows. Its schemas and its hand-written checks both read them.

export const ROUTES = ["dialogue", "hermes", "video", "image", "cancel", "clarify"] as const;
export const RISKS = ["low", "medium", "high"] as const;
export const REASON_CODE = /^[a-z][a-z0-9_]*$/;
/** The minimum and maximum length of each string. */
export const LENGTHS = { text: [1, 32_000], language: [2, 24], reason_code: [1, 80], ack: [1, 240] } as const;
