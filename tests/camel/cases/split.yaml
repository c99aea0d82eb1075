text splits on commas, and the original goes on:
  - body: a,b,c
  - split: {simple: "${body}", steps: [show: "part ${body}", body: changed]}
  - show: after ${body}
text split by default keeps spaces and inner blanks:
  - body: a, b,,c,
  - split: {simple: "${body}", steps: [show: "part [${body}]"]}
parts know their place:
  - body: a,b,c
  - split:
      tokenize: ","
      steps: &place
        - show: >-
            part ${body} ${exchangeProperty.CamelSplitIndex} [${exchangeProperty.CamelSplitSize}]
            ${exchangeProperty.CamelSplitComplete}
  - show: after [${exchangeProperty.CamelSplitIndex}]
a streamed split knows its size only at the end:
  - body: a,b,c
  - split: {tokenize: ",", streaming: true, steps: *place}
a part's headers and properties are its own:
  - setHeader: {name: h, constant: parent}
  - setProperty: {name: p, constant: parent}
  - setVariable: {name: v, constant: parent}
  - body: a,b
  - split:
      tokenize: ","
      steps:
        - show: part ${header.h} ${exchangeProperty.p} ${variable.v}
        - setHeader: {name: h, constant: child}
        - setProperty: {name: p, constant: child}
        - setVariable: {name: v, constant: child}
  - show: after ${header.h} ${exchangeProperty.p} ${variable.v}
a null body has no parts:
  - split: {simple: "${body}", steps: [show: part never]}
  - show: after [${body}]
an empty list has no parts:
  - body: "[]"
  - unmarshal: {json: {}}
  - split: {simple: "${body}", steps: [show: part never]}
  - show: after ${body}
a number is one part:
  - setBody: {constant: {expression: "7", resultType: int}}
  - split: {simple: "${body}", steps: *place}
a list splits by item:
  - setBody: {constant: '[{"n":1},[2,3],"x,y",4.5,true]'}
  - unmarshal: {json: {}}
  - split: {simple: "${body}", steps: *place}
a map splits by entry:
  - setBody: {constant: '{"b":1,"a":"two"}'}
  - unmarshal: {json: {}}
  - split: {simple: "${body}", steps: [show: "part ${body.key} ${body.value}"]}
another delimiter:
  - body: a;b,c
  - split: {simple: "${body}", delimiter: ";", steps: [show: "part ${body}"]}
no delimiter:
  - body: a,b
  - split: {simple: "${body}", delimiter: "false", steps: [show: "part ${body}"]}
nested splits:
  - body: a,b;c,d
  - split:
      tokenize: ;
      steps:
        - split: {tokenize: ",", steps: *place}
        - show: outer ${body} ${exchangeProperty.CamelSplitIndex}
a failed part does not stop the rest:
  outcome: fails
  steps:
    - body: a,b,c
    - split:
        tokenize: ","
        steps: &second_fails
          - filter: {simple: "${body} == 'b'", steps: [fail: java.io.IOException]}
          - show: part ${body}
stopOnException stops the rest:
  outcome: fails
  steps:
    - body: a,b,c
    - split: {tokenize: ",", stopOnException: true, steps: *second_fails}
    - show: after all
a handled part lets the parent go on:
  before:
    - onException:
        exception: [java.io.IOException]
        handled: {constant: "true"}
        steps: [show: "handler ${body}"]
  steps:
    - body: a,b,c
    - split: {tokenize: ",", steps: *second_fails}
    - show: after ${body}
a failed part can be caught around the split:
  - body: a,b,c
  - doTry:
      steps: [split: {tokenize: ",", steps: *second_fails}]
      doCatch: [{exception: [java.io.IOException], steps: [show: "caught ${body}"]}]
a failed part goes to the dead letter channel alone:
  before: [errorHandler: {deadLetterChannel: {deadLetterUri: "direct:dead"}}]
  routes:
    direct:dead: [show: "dead ${body}"]
  steps:
    - body: a,b,c
    - split: {tokenize: ",", steps: *second_fails}
    - show: after ${body}
a strategy gathers the parts:
  - body: a,b,c
  - split:
      tokenize: ","
      aggregationStrategy: "#class:org.apache.camel.processor.aggregate.GroupedBodyAggregationStrategy"
      steps: [body: "${body}!"]
  - show: after ${join(+)}
the latest part may go on:
  - body: a,b,c
  - split:
      tokenize: ","
      aggregationStrategy: "#class:org.apache.camel.processor.aggregate.UseLatestAggregationStrategy"
      steps: [setHeader: {name: h, simple: "${body}"}]
  - show: after ${body} ${header.h}
a parallel split gathers in order:
  - body: 30,1,10
  - split:
      tokenize: ","
      parallelProcessing: true
      aggregationStrategy: "#class:org.apache.camel.processor.aggregate.GroupedBodyAggregationStrategy"
      steps: [delay: {simple: "${body}"}]
  - show: after ${join(+)}
tokenize lines:
  - setBody: {constant: {expression: "one\n two \nthree\n", trim: false}}
  - split: &lines {tokenize: {token: '\n'}, steps: [show: "part [${body}]"]}
a blank line is no record:
  steps: [setBody: {constant: "one\n\ntwo"}, split: *lines]
  caravan: ["part [one]", "part [two]"]
a map that only looks like a message stays a map:
  - setBody: {constant: '[{"headers":{"h":"1"},"body":"x"}]'}
  - unmarshal: {json: {}}
  - split: {simple: "${body}", steps: [show: "part ${body} [${header.h}]"]}
tokenize with empty fields:
  - body: ",a,,b,"
  - split: {tokenize: ",", steps: [show: "part [${body}]"]}
tokenize with a longer token:
  - body: a--b-c--d
  - split: {tokenize: {token: "--"}, steps: [show: "part ${body}"]}
tokenize with a regular expression:
  - body: a1b22c
  - split: {tokenize: {token: "[0-9]+", regex: true}, steps: [show: "part ${body}"]}
tokenize in groups:
  - body: a,b,c,d,e
  - split: {tokenize: {token: ",", group: 2}, steps: [show: "part ${body}"]}
tokenize in groups with another joint:
  - body: a,b,c,d,e
  - split: {tokenize: {token: ",", group: 3, groupDelimiter: +}, steps: [show: "part ${body}"]}
tokenize past a header line:
  - body: name,a,b
  - split: {tokenize: {token: ",", skipFirst: true}, steps: *place}
tokenize between two tokens:
  - body: x[a]y[b]z
  - split: {tokenize: {token: "[", endToken: "]"}, steps: [show: "part ${body}"]}
  - split:
      tokenize: {token: "[", endToken: "]", includeTokens: true}
      steps: [show: "whole ${body}"]
tokenize a header:
  - setHeader: {name: ids, constant: "1;2"}
  - split: {tokenize: {token: ;, source: "header:ids"}, steps: [show: "part ${body}"]}
collate and skip:
  - body: a,b,c,d,e
  - split: {simple: "${collate(2)}", steps: [show: "group ${body}"]}
  - split: {simple: "${skip(3)}", steps: [show: "rest ${body}"]}
jsonpath:
  - setBody: {constant: '{"items":[{"id":1,"tags":["x"]},{"id":2}]}'}
  - split:
      jsonpath: $.items[*]
      steps: [show: "part ${body[id]}", marshal: {json: {}}, show: "json ${body}"]
