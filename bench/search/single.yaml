# One document a message, and no aggregate.
- from:
    uri: file:{{folder}}?noop=true&repeatCount=1&initialDelay=0
    steps:
      - split:
          tokenize: '\n'
          streaming: true
          steps:
            - to: opensearch:bench?hostAddresses={{host}}&operation=Index&indexName={{index}}
