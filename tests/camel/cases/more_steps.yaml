loop by count:
  - body: a
  - loop: {constant: 3, steps: [body: "${body}${exchangeProperty.CamelLoopIndex}", show: "in ${body} ${exchangeProperty.CamelLoopSize}"]}
  - show: after ${body}
loop on copies:
  - body: a
  - loop: {constant: 2, copy: true, steps: [body: "${body}b", show: "in ${body}"]}
  - show: after ${body}
loop while:
  - body: a
  - loop: {simple: "${body.length()} < 4", doWhile: true, steps: [body: "${body}b"]}
  - show: after ${body}
recipientList:
  routes: &pair
    direct:a: [show: "a ${body}", body: "${body}A"]
    direct:b: [show: "b ${body}", body: "${body}B"]
  steps:
    - body: x
    - recipientList: {constant: "direct:a, direct:b"}
    - show: after ${body}
recipientList with a strategy and an invalid endpoint:
  routes: *pair
  steps:
    - body: x
    - recipientList:
        constant: "direct:a;nosuch:c;direct:b"
        delimiter: ";"
        ignoreInvalidEndpoints: true
        aggregationStrategy: "#class:org.apache.camel.processor.aggregate.StringAggregationStrategy"
    - show: after ${body}
routingSlip:
  routes: *pair
  steps:
    - body: x
    - setHeader: {name: slip, constant: "direct:b,direct:a"}
    - routingSlip: {header: slip}
    - show: after ${body}
dynamicRouter:
  routes:
    direct:a: [show: "a", setHeader: {name: next, constant: "direct:b"}]
    direct:b: [show: "b", removeHeader: next]
  steps:
    - setHeader: {name: next, constant: "direct:a"}
    - dynamicRouter: {header: next}
    - show: after
enrich:
  routes: *pair
  steps:
    - body: x
    - enrich: {constant: "direct:a"}
    - setHeader: {name: where, constant: b}
    - enrich: {simple: "direct:${header.where}"}
    - show: after ${body}
loadBalance by turn:
  - body: 1,2,3
  - split: {tokenize: ",", steps: [loadBalance: {roundRobinLoadBalancer: {}, steps: &branches [pipeline: {steps: [show: "a ${body}"]}, pipeline: {steps: [show: "b ${body}"]}]}]}
loadBalance by weight:
  - body: 1,2,3,4,5,6
  - split: {tokenize: ",", steps: [loadBalance: {weightedLoadBalancer: {distributionRatio: "2,1", roundRobin: true}, steps: *branches}]}
loadBalance to all:
  - body: x
  - loadBalance: {topicLoadBalancer: {}, steps: *branches}
loadBalance fails over:
  unguarded:
    direct:a: [show: "a", body: changed, fail: java.io.IOException]
    direct:b: [show: "b ${body}"]
  steps:
    - body: x
    - loadBalance: {failoverLoadBalancer: {exception: [java.io.IOException]}, steps: [to: "direct:a", to: "direct:b"]}
    - show: after ${body}
throttle rejects:
  - body: 1,2,3
  - split:
      tokenize: ","
      steps:
        - doTry:
            steps: [throttle: {constant: 2, timePeriodMillis: 60000, rejectExecution: true}, show: "passed ${body}"]
            doCatch: [{exception: [java.lang.Exception], steps: [show: "rejected ${body}"]}]
claimCheck:
  - body: first
  - setHeader: {name: h, constant: one}
  - claimCheck: {operation: Set, key: k}
  - body: second
  - claimCheck: {operation: Push}
  - setHeader: {name: h, constant: two}
  - claimCheck: {operation: Get, key: k, filter: body}
  - show: got ${body} ${header.h}
  - claimCheck: {operation: Pop}
  - show: popped ${body} ${header.h}
validate:
  - body: x
  - doTry:
      steps: [validate: {simple: "${body} == 'x'"}, show: valid, validate: {simple: "${body} == 'y'"}, show: wrong]
      doCatch: [{exception: [org.apache.camel.ValidationException], steps: [show: invalid]}]
rollback:
  steps: [show: before, rollback: {message: refused}, show: wrong]
  outcome: fails
sort:
  - body: b,c,a
  - sort: {tokenize: ","}
  - show: sorted ${join(+)}
onCompletion, interceptors and a configuration:
  before:
    - routeConfiguration:
        onException: [onException: {exception: [java.io.IOException], handled: {constant: true}, steps: [show: handled]}]
    - interceptFrom: {uri: "timer*", steps: [show: from]}
    - interceptSendToEndpoint: {uri: "mock:a", skipSendToOriginalEndpoint: true, steps: [show: "instead ${body}"]}
    - onCompletion: {steps: [show: "complete ${body}"]}
  steps: [body: x, to: "mock:a", to: "mock:b", fail: java.io.IOException, show: wrong]
a route template:
  before:
    - routeTemplate:
        id: greet
        parameters: [{name: from}, {name: word, defaultValue: hello}]
        from: {uri: "direct:{{from}}", steps: [body: "{{word}} ${body}"]}
    - templatedRoute: {routeTemplateRef: greet, parameters: [{name: from, value: a}]}
    - templatedRoute: {routeTemplateRef: greet, parameters: [{name: from, value: b}, {name: word, value: bye}]}
  steps: [body: x, to: "direct:a", to: "direct:b", show: "${body}"]
