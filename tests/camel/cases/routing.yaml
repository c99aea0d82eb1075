choice takes the first match only:
  - body: 1,5,12
  - split:
      tokenize: ","
      steps:
        - choice:
            when:
              - {simple: "${body} > 10", steps: [show: "big ${body}"]}
              - {simple: "${body} > 3", steps: [show: "medium ${body}"]}
            otherwise: {steps: [show: "small ${body}"]}
        - show: after ${body}
choice without a match goes on:
  - choice:
      when: [{simple: "${body} == 'x'", steps: [show: a never]}]
  - show: b after
nested choice:
  - body: ab
  - choice:
      when:
        - simple: ${body} startsWith 'a'
          steps:
            - choice:
                when: [{simple: "${body} endsWith 'z'", steps: [body: az]}]
                otherwise: {steps: [body: a-other]}
            - show: inner ${body}
      otherwise: {steps: [body: other]}
  - show: outer ${body}
a choice with a precondition is decided at load:
  properties: {mode: fast}
  steps:
    - choice:
        precondition: true
        when: [{simple: "'{{mode}}' == 'fast'", steps: [show: a fast]}]
        otherwise: {steps: [show: a slow]}
a filter guards only its own steps:
  - body: a,b
  - split:
      tokenize: ","
      steps:
        - filter: {simple: "${body} == 'a'", steps: [show: "in ${body}"]}
        - show: after ${body}
a filter records whether it matched:
  - filter: {constant: "false", statusPropertyName: matched, steps: [show: a never]}
  - show: b ${exchangeProperty.matched}
stop ends the route:
  - show: a before
  - stop: {}
  - show: b after
stop in a called route ends the caller too:
  routes:
    direct:a: [show: a called, stop: {}]
  steps: [to: "direct:a", show: b after]
stop in a split ends only that part:
  - body: a,b,c
  - split:
      tokenize: ","
      steps:
        - filter: {simple: "${body} == 'b'", steps: [stop: {}]}
        - show: part ${body}
  - show: after ${body}
step groups steps and names them:
  - step:
      id: outer
      steps:
        - show: a ${stepId}
        - step: {id: inner, steps: [show: "b ${stepId}"]}
        - show: c ${stepId}
  - show: d [${stepId}]
pipeline:
  - pipeline: {steps: [body: one, body: "${body} two"]}
  - show: a ${body}
delay keeps order and content:
  - body: 30,1,10
  - split:
      tokenize: ","
      steps:
        - delay: {simple: "${body}", asyncDelayed: false}
        - show: a ${body}
  - delay: {constant: "5"}
  - show: b ${body}
direct shares the whole exchange:
  routes:
    direct:a:
      - show: a ${routeId} ${fromRouteId} ${header.h} ${exchangeProperty.p} ${variable.v}
      - body: changed
      - setHeader: {name: h, constant: new}
  steps:
    - setHeader: {name: h, constant: "1"}
    - setProperty: {name: p, constant: "2"}
    - setVariable: {name: v, constant: "3"}
    - to: direct:a
    - show: b ${routeId} ${body} ${header.h}
a route may call itself:
  routes:
    direct:grow:
      - body: ${body}x
      - filter: {simple: "${body.length()} < 5", steps: [to: "direct:grow"]}
  steps: [to: "direct:grow", show: "a ${body}"]
toD picks the endpoint for each message:
  routes:
    direct:a: [show: "a ${body}"]
    direct:b: [show: "b ${body}"]
  steps:
    - body: b,a,b
    - split: {tokenize: ",", steps: [toD: "direct:${body}"]}
toD takes a whole address from a header:
  routes:
    direct:a: [body: reached]
  steps:
    - setHeader: {name: next, constant: "direct:a"}
    - toD: {uri: "${header.next}"}
    - show: a ${body}
toD to an unknown scheme fails the message:
  outcome: fails
  steps: [body: nosuch, show: a before, toD: "${body}:x", show: b after]
toD may ignore an unknown scheme:
  - body: nosuch
  - toD: {uri: "${body}:x", ignoreInvalidEndpoint: true}
  - show: a after
to may send and receive variables:
  routes:
    direct:a: [body: "reply to ${body}"]
  steps:
    - body: mine
    - setVariable: {name: question, constant: ping}
    - to: {uri: "direct:a", variableSend: question, variableReceive: answer}
    - show: a ${body} / ${variable.answer}
multicast gives each branch a copy, and the last reply goes on:
  routes:
    direct:a: [show: "a ${body} [${header.h}]", body: from a, setHeader: {name: h, constant: a}]
    direct:b: [show: "b ${body} [${header.h}]", body: from b]
  steps:
    - body: original
    - multicast: {steps: [to: "direct:a", to: "direct:b"]}
    - show: after ${body} [${header.h}]
multicast numbers its branches:
  routes:
    direct:a:
      - show: a ${exchangeProperty.CamelMulticastIndex} ${exchangeProperty.CamelMulticastComplete}
  steps:
    - multicast: {steps: [to: "direct:a", to: "direct:a"]}
multicast runs every branch after a failure, and then fails:
  outcome: fails
  routes:
    direct:b: [show: b ran]
  steps:
    - multicast: {steps: [fail: java.io.IOException, to: "direct:b"]}
    - show: c after
multicast with stopOnException:
  outcome: fails
  routes:
    direct:a: [show: a ran]
  steps:
    - multicast:
        stopOnException: true
        steps: [to: "direct:a", fail: java.io.IOException, to: "direct:a"]
multicast with a strategy:
  - multicast:
      aggregationStrategy: "#class:org.apache.camel.processor.aggregate.GroupedBodyAggregationStrategy"
      steps: [body: one, body: two, body: three]
  - show: a ${join(+)}
multicast keeping the original:
  - body: original
  - multicast:
      aggregationStrategy: "#class:org.apache.camel.processor.aggregate.UseOriginalAggregationStrategy"
      steps: [body: one, body: two]
  - show: a ${body}
parallel multicast gathers in order:
  - multicast:
      parallelProcessing: true
      aggregationStrategy: "#class:org.apache.camel.processor.aggregate.GroupedBodyAggregationStrategy"
      steps:
        - step: {steps: [delay: {constant: "30"}, body: slow]}
        - body: quick
  - show: a ${join(+)}
wireTap gets a copy:
  routes:
    direct:tap: [show: "tap ${body} ${header.h}", body: changed, setHeader: {name: h, constant: x}]
  steps:
    - body: original
    - setHeader: {name: h, constant: "1"}
    - wireTap: {uri: "direct:tap"}
    - delay: {constant: "30"}
    - show: main ${body} ${header.h}
wireTap's address is a template:
  routes:
    direct:tap: [show: "tap ${body}"]
  steps: [body: tap, wireTap: {uri: "direct:${body}"}, delay: {constant: "30"}, show: main done]
