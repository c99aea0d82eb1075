# Run with: caravan test tests/orders.yaml
routes: [../orders.yaml]
tests:
  - name: a large order is written singly
    send:
      - {to: "jms:orders", body: '{"id": 1, "country": "FR", "amount": 1450.00}'}
    expect:
      - endpoint: file:output
        messages: ['{"id":1,"country":"FR","amount":1450.00}']
