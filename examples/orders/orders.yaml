# Orders arrive as CSV and as JSON lines. Each goes through a durable queue, is routed by its
# amount, and is written out: large ones singly, the rest in one list for each country.

- route:
    id: read-orders
    from:
      uri: file:{{input:input}}
      parameters: {noop: true, initialDelay: 0, repeatCount: 1, readLock: none}
      steps:
        - choice:
            when:
              - simple: "${file:ext} == 'csv'"
                steps:
                  - unmarshal:
                      csv: {useMaps: true, lazyLoad: true}
                  - split:
                      simple: "${body}"
                      streaming: true
                      steps:
                        - marshal: {json: {}}
                        - to: jms:orders
            otherwise:
              steps:
                - split:
                    tokenize: {token: "\n"}
                    streaming: true
                    steps:
                      - to: jms:orders

- route:
    id: sort-orders
    from:
      uri: jms:orders
      steps:
        - unmarshal: {json: {}}
        - choice:
            when:
              - simple: "${body[amount]} >= 1000"
                steps:
                  - log: "Order ${body[id]} of ${body[amount]} needs approval"
                  - marshal: {json: {}}
                  - to:
                      uri: file:{{output:output}}
                      parameters: {fileName: large.jsonl, fileExist: Append, appendChars: "\n"}
            otherwise:
              steps:
                - setHeader: {name: country, simple: "${body[country]}"}
                - aggregate:
                    correlationExpression: {header: country}
                    aggregationStrategy: "#class:org.apache.camel.processor.aggregate.GroupedBodyAggregationStrategy"
                    completionSize: 1000
                    completionTimeout: 5s
                    steps:
                      - marshal: {json: {}}
                      - to:
                          uri: file:{{output:output}}/by-country
                          parameters: {fileName: "${header.country}.jsonl", fileExist: Append, appendChars: "\n"}
