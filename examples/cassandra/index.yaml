# Copies a table into a search index. A row's key is its document's id, so a rerun doubles nothing.
- from:
    uri: cql:localhost/shop?table=products
    steps:
      - setHeader: {name: indexId, simple: "${body[id]}"}
      - to: opensearch://search?hostAddresses=localhost:9200&operation=Index&indexName=products
