// The codes of spreadsheets and rows of data.
export const dataCodes = {};
