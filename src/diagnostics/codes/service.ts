// The codes of the service.
export const serviceCodes = {};
