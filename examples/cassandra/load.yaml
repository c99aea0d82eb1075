# Loads CSV files into a table. Each field is converted to the type of its column.
- from:
    uri: file:{{input:examples/cassandra/input}}?noop=true&initialDelay=0&repeatCount=1
    steps:
      - unmarshal:
          csv: {useMaps: true, lazyLoad: true}
      - split:
          simple: ${body}
          streaming: true
          steps:
            - to:
                uri: cql:localhost/shop
                parameters:
                  cql: INSERT INTO products (id, name, price, added) VALUES (?, ?, ?, ?)
