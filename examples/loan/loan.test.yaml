model: loan.dmn
cases:
  - name: a fair score and room in the budget
    inputs:
      Applicant: &applicant { born: 1988-04-12, credit score: 690, monthly income: 4200, monthly debts: 350 }
      Loan: &loan { amount: 18000, months: 48, applied on: 2026-03-02 }
    expect:
      Risk: medium
      Offer: { outcome: approve, rate: 0.079, instalment: 438.59 }

  - name: a day short of eighteen
    inputs:
      Applicant: { <<: *applicant, born: 2008-03-03 }
      Loan: *loan
    expect: { Age: 17, Outcome: decline }

  - name: a tight budget goes to a person
    inputs:
      Applicant: { <<: *applicant, monthly debts: 1200 }
      Loan: *loan
    expect: { Outcome: refer }
