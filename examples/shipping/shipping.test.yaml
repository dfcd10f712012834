model: shipping.csv
cases:
  - name: a large order ships free at home
    inputs: { Country: DE, Service: standard, Weight: 10, Order value: 60 }
    expect:
      Shipping: { Price: 0, Days: 2 }

  - name: express to a neighbour is priced by weight
    inputs: { Country: FR, Service: express, Weight: 3.3, Order value: 25 }
    expect:
      Shipping: { Price: 27.16, Days: 2 }

  - name: freight has no parcel price
    inputs: { Country: DE, Service: standard, Weight: 31.6, Order value: 540 }
    expect:
      Shipping: { Price: null, Days: null }
