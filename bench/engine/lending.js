// The logic of the conformance suite's lending model, written by hand on decimal.js.
import { Decimal as Base } from "decimal.js";

const Decimal = Base.clone({ precision: 34, rounding: Base.ROUND_HALF_EVEN });
const contingency = { HIGH: "0.6", DECLINE: "0.6", MEDIUM: "0.7", LOW: "0.8", "VERY LOW": "0.8" };
for (const category of Object.keys(contingency)) contingency[category] = new Decimal(contingency[category]);
const [ONE, MONTHS, STANDARD_FEE, SPECIAL_FEE] = [1, 12, 20, 25].map((value) => new Decimal(value));
const employment = { UNEMPLOYED: 15, EMPLOYED: 45, "SELF-EMPLOYED": 36, STUDENT: 18 };

// Scores and ages are whole numbers, which a careful programmer would leave as they are. Only money is a Decimal.
function riskScore({ Age, MaritalStatus, EmploymentStatus }) {
  const byAge = Age < 18 ? 0 : Age <= 21 ? 32 : Age <= 25 ? 35 : Age <= 35 ? 40 : Age <= 49 ? 43 : 48;
  return byAge + (MaritalStatus === "S" ? 25 : 45) + employment[EmploymentStatus];
}

function preBureauRisk(existing, score) {
  if (existing) return score < 80 ? "DECLINE" : score < 90 ? "HIGH" : score <= 110 ? "MEDIUM" : "LOW";
  return score < 100 ? "HIGH" : score < 120 ? "MEDIUM" : score < 130 ? "LOW" : score > 130 ? "VERY LOW" : null;
}

function postBureauRisk(existing, score, credit) {
  if (!existing && score > 130) return "VERY LOW";
  const [low, high] = existing ? (score <= 100 ? [580, 600] : [590, 615]) : score < 120 ? [590, 610] : [600, 625];
  return credit < low ? "HIGH" : credit <= high ? "MEDIUM" : "LOW";
}

function installment({ ProductType, Amount, Rate, Term }) {
  const rate = new Decimal(Rate).div(MONTHS);
  const repayment = rate.times(Amount).div(ONE.minus(rate.plus(ONE).pow(-Term)));
  return repayment.plus(ProductType === "STANDARD LOAN" ? STANDARD_FEE : SPECIAL_FEE);
}

export function lend({ ApplicantData: applicant, RequestedProduct, BureauData: bureau }) {
  const { Income, Expenses, Repayments } = applicant.Monthly;
  const score = riskScore(applicant);
  const required = installment(RequestedProduct);
  const disposable = new Decimal(Income).minus(new Decimal(Expenses).plus(Repayments));
  const affords = (risk) => risk !== null && disposable.times(contingency[risk]).gt(required);
  const before = preBureauRisk(applicant.ExistingCustomer, score);
  const after = postBureauRisk(applicant.ExistingCustomer, score, bureau.CreditScore);
  const eligible = before !== "DECLINE" && affords(before) && applicant.Age >= 18;
  return {
    Strategy: !eligible ? "DECLINE" : before === "VERY LOW" ? "THROUGH" : "BUREAU",
    Routing:
      !affords(after) || bureau.Bankrupt
        ? "DECLINE"
        : after === "HIGH" || bureau.CreditScore < 580
          ? "REFER"
          : "ACCEPT",
    Adjudication: "ACCEPT",
  };
}
