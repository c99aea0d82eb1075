# Copies an index, keeping its ids. `caravan reindex` does this and more in one command.
- from:
    uri: eshttp://elasticsearch?ip=localhost&port={{port:9200}}&operation=SCAN_SCROLL&indexName={{from:my-index}}&scrollSize=10
    steps:
      - aggregate:
          correlationExpression: {constant: "true"}
          aggregationStrategy: "#class:BulkReindexStrategy"
          completionSize: 1000
          completionTimeout: 1000
          forceCompletionOnStop: true
          steps:
            - to: eshttp://elasticsearch?ip=localhost&port={{port:9200}}&operation=BULK_INDEX&indexName={{to:my-index2}}&preserveIds=true
