# Makes the keyspace and table that the other routes here use.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - to:
          uri: cql:localhost
          parameters:
            prepareStatements: false
            cql: >
              CREATE KEYSPACE IF NOT EXISTS shop
              WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}
      - to:
          uri: cql:localhost
          parameters:
            prepareStatements: false
            cql: >
              CREATE TABLE IF NOT EXISTS shop.products
              (id int PRIMARY KEY, name text, price decimal, added date)
