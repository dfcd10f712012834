// The codes of the intent router.
export const routerCodes = {};
