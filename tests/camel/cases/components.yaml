timer repeats, and counts when asked:
  from: timer:tick?repeatCount=3&delay=0&period=1&includeMetadata=true
  messages: 3
  steps: [show: "a ${exchangeProperty.CamelTimerCounter} ${exchangeProperty.CamelTimerName}"]
timer sets nothing by default:
  - show: a [${exchangeProperty.CamelTimerCounter}] ${headers.size}
timer takes durations with units, and a negative delay:
  from: timer:tick?repeatCount=2&delay=-1&period=1s
  messages: 2
  steps: [show: a tick]
log shows the body:
  - body: hello
  - to: log:out
  - setBody: {header: unset}
  - to: log:out?level=WARN
  - to: log:out?level=DEBUG
log shows headers:
  - body: a long body indeed
  - setHeader: {name: b, constant: "2"}
  - setHeader: {name: a, constant: "1"}
  - to: log:out?showHeaders=true&showBodyType=false
mock accepts anything:
  - body: hello
  - to: mock:result
  - show: a ${body}
direct fails without a consumer:
  outcome: fails
  steps: [show: a before, toD: "direct:nobody${body}?block=false", show: b after]
two consumers of one direct endpoint are refused:
  outcome: refused
  text: |
    - from: {uri: "direct:a", steps: [to: "log:one"]}
    - from: {uri: "direct:a", steps: [to: "log:two"]}
seda keeps order, and the sender keeps its message:
  routes:
    seda:work: [show: "worker ${body} ${header.h} ${exchangeProperty.p}", body: changed]
  steps:
    - setHeader: {name: h, constant: "1"}
    - setProperty: {name: p, constant: "2"}
    - body: a,b,c,d
    - split: {tokenize: ",", steps: [to: "seda:work", show: "sender ${body}"]}
seda replies under InOut:
  routes:
    seda:work: [body: "reply to ${body}"]
  steps: [body: ping, to: {uri: "seda:work", pattern: InOut}, show: "a ${body}"]
seda waits when told to:
  routes:
    seda:work: [body: "reply to ${body}"]
  steps: [body: ping, to: "seda:work?waitForTaskToComplete=Always", show: "a ${body}"]
seda returns a failure under InOut:
  routes:
    seda:work: [fail: java.io.IOException]
  steps:
    - doTry:
        steps: [to: {uri: "seda:work", pattern: InOut}]
        doCatch: [{exception: [java.io.IOException], steps: [show: "a ${exception.message}"]}]
seda stops waiting for a reply:
  routes:
    seda:work: [delay: {constant: "300"}]
  steps:
    - doTry:
        steps: [to: {uri: "seda:work?timeout=30", pattern: InOut}]
        doCatch: [{exception: [org.apache.camel.ExchangeTimedOutException], steps: [show: a late]}]
a full seda queue may hold up the sender:
  routes:
    seda:work?size=1: [delay: {constant: "3", asyncDelayed: false}, show: "a ${body}"]
  steps:
    - body: 1,2,3,4,5,6
    - split: {tokenize: ",", steps: [to: "seda:work?size=1&blockWhenFull=true"]}
seda gives a copy to each of multiple consumers:
  text: |
    - from:
        uri: seda:news?multipleConsumers=true
        steps: [setBody: {simple: "a ${body}"}, to: "stream:out"]
    - from:
        uri: seda:news?multipleConsumers=true
        steps: [setBody: {simple: "b ${body}"}, to: "stream:out"]
    - from:
        uri: timer:start?repeatCount=1&delay=0
        steps: [setBody: {constant: hello}, to: "seda:news?multipleConsumers=true"]
stream reads lines:
  from: stream:in
  stdin: "one\r\n two\nthree"
  messages: 3
  steps: [show: "a [${body}] ${header.CamelStreamIndex}"]
stream may leave out the line break:
  - body: one
  - to: stream:out?appendNewLine=false
  - to: stream:out
stream writes text, bytes and numbers:
  - body: Zürich ✓
  - to: stream:out
  - convertBodyTo: byte[]
  - to: stream:out
  - setBody: {constant: {expression: "7", resultType: int}}
  - to: stream:out
an unknown scheme is refused:
  outcome: refused
  steps: [to: "nosuch:thing"]
an unknown option is refused:
  outcome: refused
  steps: [to: "log:out?levle=INFO"]
an option of the wrong type is refused:
  outcome: refused
  from: timer:start?repeatCount=many
  steps: [show: a ran]
