# The usual way to make Camel fast: gather documents, and send them in bulk, two requests at once.
- from:
    uri: file:{{folder}}?noop=true&repeatCount=1&initialDelay=0
    steps:
      - split:
          tokenize: '\n'
          streaming: true
          steps:
            - aggregate:
                correlationExpression: {constant: all}
                aggregationStrategy: "#class:org.apache.camel.processor.aggregate.GroupedBodyAggregationStrategy"
                completionSize: "{{batch}}"
                steps:
                  - to: seda:bulks?size=2&blockWhenFull=true

- route:
    id: bulks
    from:
      uri: seda:bulks?size=2&concurrentConsumers=2
      steps:
        - to: opensearch:bench?hostAddresses={{host}}&operation=Bulk&indexName={{index}}
