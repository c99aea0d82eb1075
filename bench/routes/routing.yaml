# Routes numbered messages by content, with no input or output but a sample of the results.
- from:
    uri: direct:sample
    steps:
      - filter:
          simple: ${header.order} contains '777'
          steps:
            - to: stream:out
- from:
    uri: timer:orders?delay=-1&repeatCount={{count}}&includeMetadata=true
    steps:
      - setHeader: {name: order, simple: "order-${exchangeProperty.CamelTimerCounter}"}
      - choice:
          when:
            - simple: ${header.order} endsWith '0'
              steps:
                - setHeader: {name: lane, constant: express}
            - simple: ${exchangeProperty.CamelTimerCounter} > 1000 && ${header.order} contains '3'
              steps:
                - setHeader: {name: lane, constant: freight}
          otherwise:
            steps:
              - setHeader: {name: lane, constant: standard}
      - setBody: {simple: "${header.order} goes ${header.lane}"}
      - to: direct:sample
