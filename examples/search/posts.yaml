# Indexes a stream of JSON posts, one a line on standard input, by way of a durable queue.
- from:
    uri: stream:in
    steps:
      - to: jms:test.TwitterQueue

- from:
    uri: jms:test.TwitterQueue
    steps:
      - unmarshal: {json: {}}
      - marshal: {json: {library: Jackson}}
      - aggregate:
          correlationExpression: {constant: "true"}
          aggregationStrategy: "#class:BulkIndexStrategy"
          completionSize: 1000
          forceCompletionOnStop: true
          steps:
            - to: eshttp://elasticsearch?ip=localhost&port={{port:9200}}&operation=BULK_INDEX&indexName={{to:twitter}}&indexType=tweet
