// The codes of reading and writing models.
export const formatCodes = {};
