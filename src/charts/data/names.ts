// What a field's name says about its values.

function named(words: string): (field: string) => boolean {
  const known = new Set(words.split(" "));
  return (field) => labelPartsOf(field).some((word) => known.has(word) || known.has(word.replace(/s$/, "")));
}

function labelPartsOf(field: string): string[] {
  return (
    field
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[a-z\u00c0-\uffff]+|%/g) ?? []
  );
}

export const namesYear = named("year yr fy");

const namesCode = named("id zip zipcode postal postcode");

export const namesIdentifier = (field: string) =>
  namesCode(field) || /(^|\W)currency( code)?$/.test(labelPartsOf(field).join(" "));

/** A name such as "Invoice", "Order no" or "Part number", which may head reference numbers. */
export function namesReference(field: string): boolean {
  const words = labelPartsOf(field).join(" ");
  return /(^| )(no|nr|num|number|code|key|ref|reference|sku|phone)$|^(order|invoice|ticket|case|claim|customer|account|policy|row|record|)$/.test(
    words,
  );
}

export const namesMeasure = named(
  "revenue price amount sale cost profit income spend expense total sum count quantity qty value volume unit " +
    "balance budget salary fee weight duration rate ratio percent percentage pct %",
);

export const namesQuotient = named("rate ratio percent percentage pct % per avg average mean median");
const namesTotal = named("total sum count");
const namesLevel = named(
  "price temperature temp age latency rating index score growth probability correlation speed density humidity",
);

/** The total of rates, levels, years or ids means nothing; but "total price" and "revenue last year" are amounts. */
export function canBeTotalled(field: string): boolean {
  if (namesQuotient(field)) return false;
  if (namesTotal(field)) return true;
  return !namesLevel(field) && !namesIdentifier(field) && (!namesYear(field) || namesMeasure(field));
}

export const namesShare = named("rate ratio percent percentage pct % share");
export const namesCount = named("count quantity qty unit order customer user visit visitor session click headcount");
export const namesMoney = named("revenue price cost profit income spend expense budget salary fee turnover");
export const namesLowerBound = named("lower low min minimum floor lcl");
export const namesUpperBound = named("upper high max maximum ceiling ucl");

export const namesLatitude = named("lat latitude");
export const namesLongitude = named("lon lng long longitude");
export const namesCountry = named("country countries nation iso");
export const namesState = named("state");
export const namesRegion = named("country state region province county nation iso fips");
