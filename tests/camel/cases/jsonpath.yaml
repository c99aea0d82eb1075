paths:
  steps: &shop
    - setBody:
        constant: >-
          {"name": "corner", "open": true, "none": null, "id": 228930314431312345, "the key": 1,
          "books": [{"title": "A", "price": 8.95, "tags": ["old"]},
          {"title": "B", "price": 12, "isbn": "0-1", "tags": []},
          {"title": "Cc", "price": 22.5, "isbn": "0-2", "tags": ["new", "big"]}],
          "bike": {"colour": "red", "price": 19}}
  expressions:
    - jsonpath: $.name
    - jsonpath: $.id
    - jsonpath: $.none
    - jsonpath: $['the key']
    - jsonpath: $.bike
    - jsonpath: $.bike.*
    - jsonpath: $.books[0].title
    - jsonpath: $.books[-1].title
    - jsonpath: $.books[*].title
    - jsonpath: $.books[0,2].title
    - jsonpath: $.books[1:].title
    - jsonpath: $.books[:1].title
    - jsonpath: $.books[*].isbn
    - jsonpath: $..price
    - jsonpath: $.books.length()
    - jsonpath: $.missing
    - jsonpath: $.books[9]
filters:
  steps: *shop
  expressions:
    - jsonpath: $.books[?(@.price < 10)].title
    - jsonpath: $.books[?(@.isbn)].title
    - jsonpath: $.books[?(!@.isbn)].title
    - jsonpath: $.books[?(@.title == 'B' || @.price > 20)].title
    - jsonpath: $.books[?(@.price > 10 && @.price < $.bike.price)].title
    - jsonpath: $.books[?(@.title =~ /c+/i)].title
    - jsonpath: $.books[?(@.title in ['A','B'])].price
    - jsonpath: $.books[?(@.price > 99)]
  predicates:
    - jsonpath: $.books[?(@.price > 20)]
    - jsonpath: $.books[?(@.price > 99)]
    - jsonpath: $[?(@.name == 'corner')]
    - jsonpath: $.open
    - jsonpath: $.none
    - jsonpath: $.missing
    - jsonpath: {expression: $.missing, suppressExceptions: true}
    - jsonpath: books.price > 20
options:
  steps: *shop
  expressions:
    - jsonpath: {expression: $.missing, suppressExceptions: true}
    - jsonpath: {expression: "$.books[*].tags", writeAsString: true}
    - jsonpath: {expression: "$.books[?(@.price < 10)].title", unpackArray: true}
    - jsonpath: {expression: $.bike.price, resultType: java.lang.String}
    - ${jsonpath($.bike.colour)}
writeAsString gives an object as JSON:
  steps:
    - setBody: {constant: '{"a":{"b":"c"}}'}
    - setBody: {jsonpath: {expression: $.a, writeAsString: true}}
    - show: a ${body}
  caravan: ['a {"b":"c"}']
other sources:
  steps:
    - setHeader: {name: doc, constant: '{"a":[1,2]}'}
    - setHeader: {name: least, constant: "1"}
    - setBody: {header: doc}
    - unmarshal: {json: {}}
  expressions:
    - jsonpath: $.a[1]
    - jsonpath: {expression: "$.a[0]", source: "header:doc"}
    - jsonpath: $.a[?(@ > ${header.least})]
