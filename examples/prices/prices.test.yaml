model: prices.vdj
cases:
  - name: one seat pays the list price
    inputs: { Plan: starter, Seats: 1, Billing: monthly, Country: US }
    expect:
      Quote: { net: 7.9, vat: 0, total: 7.9 }

  - name: discounts add up
    inputs: { Plan: team, Seats: 30, Billing: yearly, Country: DE }
    expect:
      Discount: 0.15
      Quote: { net: 379.95, vat: 72.19, total: 452.14 }

  - name: but to no more than a quarter
    inputs: { Plan: business, Seats: 100, Billing: yearly, Country: FR }
    expect:
      Discount: 0.3
      Quote: { net: 2242.5, vat: 448.5, total: 2691 }

  - name: an unknown plan has no price
    inputs: { Plan: platinum }
    expect: { List Price: null }
    errors: [input-not-allowed]
