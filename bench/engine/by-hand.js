// Whole models as a programmer would write them: in doubles, and with no check of the inputs.
import { join } from "node:path";
import { seeded } from "../measure.js";

const random = seeded(11);
const whole = (from, below) => from + Math.floor(random() * (below - from));
const pick = (...values) => values[whole(0, values.length)];
const day = (from, below) => `${whole(from, below)}-0${whole(1, 10)}-${whole(10, 29)}`;
const cents = (value) => Math.round(value * 100) / 100;

function prices({ Plan, Seats, Billing, Country }) {
  const price = Plan === "starter" ? 7.9 : Plan === "team" ? 14.9 : 29.9;
  const volume = Plan === "starter" || Seats < 25 ? 0 : Seats < 100 ? 0.05 : 0.2;
  const net = cents(Seats * price * (1 - Math.min((Billing === "yearly" ? 0.1 : 0) + volume, 0.25)));
  const vat = cents(net * (Country === "DE" ? 0.19 : Country === "AT" || Country === "FR" ? 0.2 : 0));
  return { Quote: { net, vat, total: cents(net + vat) } };
}

function loan({ Applicant, Loan }) {
  const [{ born, "credit score": score }, { amount, months, "applied on": applied }] = [Applicant, Loan];
  const age = applied.slice(0, 4) - born.slice(0, 4) - (applied.slice(5) < born.slice(5) ? 1 : 0);
  const rate = score >= 740 ? 0.049 : score >= 640 ? 0.079 : 0.129;
  const instalment = cents((amount * rate) / 12 / (1 - (1 + rate / 12) ** -months));
  const share = cents((Applicant["monthly debts"] + instalment) / Applicant["monthly income"]);
  if (age < 18 || share > 0.45 || (score < 640 && share > 0.25))
    return { Offer: { outcome: "decline", rate: null, instalment: null } };
  return { Offer: { outcome: score >= 640 && share <= 0.35 ? "approve" : "refer", rate, instalment } };
}

function basket({ Lines, Coupon, Member }) {
  let [goods, tools] = [0, 0];
  for (const { category, price, quantity } of Lines) {
    const isLeisure = category === "books" || category === "toys";
    goods += cents(
      price * quantity * (category === "food" && quantity >= 6 ? 0.9 : isLeisure && quantity >= 3 ? 0.95 : 1),
    );
    if (category === "tools") tools++;
  }
  const shipping = Member || goods >= 150 ? 0 : 4.9 + 2.5 * tools;
  return { Total: cents(goods + shipping - (Coupon.startsWith("SAVE") && goods > 50 ? 10 : 0)) };
}

function premium({ Driver: { licensed, claims }, Car: { group, value, parking }, Start }) {
  const base = group <= 10 ? 310 : group <= 30 ? (value < 25_000 ? 420 : 480) : value < 60_000 ? 690 : 940;
  const days = (Date.parse(Start) - Date.parse(licensed)) / 86_400_000;
  const [factor, excess] =
    days < 730
      ? [1.85, 1000]
      : claims >= 3
        ? [1.6, 750]
        : claims >= 1
          ? [1.15, 500]
          : days >= 3650
            ? [0.7, 250]
            : [1, 300];
  const yearly = Math.max(
    250,
    cents(base * factor * (parking === "garage" ? 0.92 : parking === "drive" ? 1 : 1.12) + value * 0.004),
  );
  return { Quote: { yearly, monthly: cents((yearly * 1.05) / 12), excess } };
}

function screening({ Amount, Country, Email, Attempts, "Known Device": isKnown }) {
  const isAbroad = Country !== "DE" && Country !== "AT" && Country !== "CH";
  const score =
    5 + (Amount > 1000 ? 20 : 0) + (Amount > 250 && isAbroad ? 25 : 0) + (Attempts >= 3 ? 30 : 0) + (isKnown ? 0 : 15);
  const reasons = [];
  if (Email.endsWith(".test")) reasons.push("throwaway address");
  if (Attempts >= 3) reasons.push("many attempts");
  if (score >= 60) reasons.push("high score");
  return {
    Verdict: {
      action: reasons.length >= 2 ? "block" : reasons.length === 1 || score > 40 ? "review" : "pass",
      reasons,
    },
  };
}

const at = (path) => join(import.meta.dirname, path);

/** Each is a model's file, the same by hand, and a maker of inputs. */
export const wholeModels = [
  [
    at("../../examples/prices/prices.vdj"),
    prices,
    () => ({
      Plan: pick("starter", "team", "business"),
      Seats: whole(1, 200),
      Billing: pick("monthly", "yearly"),
      Country: pick("DE", "AT", "FR", "US"),
    }),
  ],
  [
    at("../../examples/loan/loan.dmn"),
    loan,
    () => ({
      Applicant: {
        born: day(1950, 2010),
        "credit score": whole(500, 850),
        "monthly income": whole(1500, 9000),
        "monthly debts": whole(0, 900),
      },
      Loan: { amount: whole(10, 750) * 100, months: whole(6, 97), "applied on": day(2025, 2027) },
    }),
  ],
  [
    at("models/basket.dmn.md"),
    basket,
    () => ({
      Lines: Array.from({ length: whole(1, 12) }, () => ({
        category: pick("food", "books", "toys", "tools"),
        price: whole(50, 3000) / 100,
        quantity: whole(1, 9),
      })),
      Coupon: pick("", "SAVE10", "WELCOME"),
      Member: random() < 0.3,
    }),
  ],
  [
    at("models/premium.dmn.md"),
    premium,
    () => ({
      Driver: { licensed: day(1990, 2026), claims: pick(0, 0, 0, 1, 2, 4) },
      Car: { group: whole(1, 51), value: whole(3000, 90_000), parking: pick("garage", "drive", "street") },
      Start: day(2026, 2028),
    }),
  ],
  [
    at("models/screening.dmn.md"),
    screening,
    () => ({
      Amount: whole(100, 200_000) / 100,
      Country: pick("DE", "AT", "FR", "US", "BR"),
      Email: `user${whole(0, 999)}@mail.${pick("com", "org", "de", "test")}`,
      Attempts: whole(0, 5),
      "Known Device": random() < 0.7,
    }),
  ],
];
