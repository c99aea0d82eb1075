values and conditions:
  steps: &order
    - setBody: {constant: '<o id="7"><i n="1">é &amp; a</i><i n="2">b</i></o>'}
  expressions:
    - xpath: /o/@id
    - xpath: "/o/i[2]/text()"
    - xpath: {expression: "/o/i[1]", resultType: java.lang.String}
    - xpath: {expression: "count(//i)", resultType: java.lang.Integer}
  predicates:
    - xpath: "/o/@id = 7"
    - xpath: "/o/i[@n = 3]"
split by path:
  - setBody: {constant: '<o><i n="1">a,b</i><i n="2">c</i></o>'}
  - split: {xpath: /o/i, steps: [setBody: {xpath: {expression: "/i/@n", resultType: java.lang.String}}, show: "n ${body}"]}
namespaces:
  - setBody: {constant: '<o xmlns="urn:a"><i>x</i></o>'}
  - setBody: {xpath: {expression: "/a:o/a:i/text()", namespace: [{key: a, value: "urn:a"}]}}
  - show: got ${body}
