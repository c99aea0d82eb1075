a timer's body is null:
  - show: a [${body}]
setBody with a constant leaves functions alone:
  - setBody: {constant: "${header.x} and more"}
  - show: a ${body}
transform keeps the headers:
  - setHeader: {name: x, constant: one}
  - transform: {simple: "got ${header.x}"}
  - show: a ${body} ${header.x}
a null expression clears the body:
  - body: text
  - setBody: {header: unset}
  - show: a [${body}]
header names ignore case:
  - setHeader: {name: OrderId, constant: "1"}
  - setHeader: {name: ORDERID, constant: "2"}
  - show: a ${header.orderid} ${headers}
a header's name may be a template:
  - body: colour
  - setHeader: {name: "${body}", constant: red}
  - show: a ${header.colour}
removeHeader:
  - setHeader: {name: a, constant: "1"}
  - setHeader: {name: b, constant: "2"}
  - removeHeader: A
  - removeHeader: {name: never}
  - show: a [${header.a}] [${header.b}]
removeHeaders by wildcard, with an exception:
  - setHeader: {name: orderId, constant: "1"}
  - setHeader: {name: OrderKind, constant: "2"}
  - setHeader: {name: orderKeep, constant: "3"}
  - setHeader: {name: other, constant: "4"}
  - removeHeaders: {pattern: order*, excludePattern: orderKeep}
  - show: a [${header.orderId}] [${header.OrderKind}] [${header.orderKeep}] [${header.other}]
  - removeHeaders: "*"
  - show: b ${headers.size}
removeHeaders by regular expression:
  - setHeader: {name: a1, constant: "1"}
  - setHeader: {name: ab, constant: "2"}
  - removeHeaders: {pattern: "a[0-9]"}
  - show: a [${header.a1}] [${header.ab}]
setHeaders sees its own earlier headers:
  - setHeaders:
      headers:
        - {name: a, constant: one}
        - {name: b, simple: "${header.a} two"}
  - show: a ${header.b}
property names keep their case:
  - setProperty: {name: p, constant: lower}
  - setProperty: {name: P, constant: upper}
  - show: a ${exchangeProperty.p} ${exchangeProperty.P}
  - removeProperty: p
  - show: b [${exchangeProperty.p}] ${exchangeProperty.P}
removeProperties:
  - setProperty: {name: tmpA, constant: "1"}
  - setProperty: {name: tmpB, constant: "2"}
  - removeProperties: {pattern: tmp*, excludePattern: tmpB}
  - show: a [${exchangeProperty.tmpA}] [${exchangeProperty.tmpB}]
variables:
  - setVariable: {name: v, constant: one}
  - setBody: {variable: v}
  - show: a ${body} ${variable.v}
  - removeVariable: v
  - show: b [${variable.v}]
a global variable outlives its exchange:
  from: timer:start?repeatCount=3&delay=0&period=1
  messages: 3
  steps:
    - setVariable: {name: "global:seen", simple: "${variable.global:seen}x"}
    - show: a ${variable.global:seen}
an exchange's variable does not outlive it:
  from: timer:start?repeatCount=2&delay=0&period=1
  messages: 2
  steps:
    - setVariable: {name: seen, simple: "${variable.seen}x"}
    - show: a ${variable.seen}
the header, property and variable languages:
  steps:
    - setHeader: {name: h, constant: from header}
    - setProperty: {name: p, constant: from property}
    - setVariable: {name: v, constant: from variable}
  expressions:
    - header: H
    - header: {expression: h}
    - exchangeProperty: p
    - variable: v
    - header: unset
    - constant: "  trimmed  "
    - constant: {expression: "  kept  ", trim: false}
    - constant: {expression: "007", resultType: java.lang.Integer}
    - expression: {simple: {expression: "${header.h}"}}
  predicates:
    - header: h
    - header: unset
    - constant: "true"
    - constant: "false"
    - exchangeProperty: p
convertBodyTo numbers and booleans:
  - body: "0042"
  - convertBodyTo: java.lang.Integer
  - show: a ${body}
  - convertBodyTo: {type: java.lang.Double}
  - show: b ${body}
  - body: "TRUE"
  - convertBodyTo: java.lang.Boolean
  - show: c ${body}
convertBodyTo bytes and back:
  - body: Zürich
  - convertBodyTo: byte[]
  - show: a ${length()}
  - convertBodyTo: String
  - show: b ${body} ${body.length()}
convertBodyTo with a charset:
  - body: Zürich
  - convertBodyTo: {type: "byte[]", charset: ISO-8859-1}
  - marshal: {base64: {}}
  - show: a ${body}
convertBodyTo a number fails on a word:
  outcome: fails
  steps:
    - body: seven
    - show: a before
    - convertBodyTo: int
    - show: b after
convertBodyTo leaves a null body:
  - convertBodyTo: String
  - show: a [${body}]
convertHeaderTo and convertVariableTo:
  - setHeader: {name: n, constant: "08"}
  - setVariable: {name: n, constant: "09"}
  - convertHeaderTo: {name: n, type: int}
  - convertVariableTo: {name: n, type: long}
  - show: a ${header.n} ${variable.n}
log prints its template and leaves the message:
  - body: hello
  - log: <<${body} ${routeId}>>
  - log: {message: <<warned>>, loggingLevel: WARN, logName: mine}
  - log: {message: <<not shown>>, loggingLevel: DEBUG}
  - show: a ${body}
content is never evaluated:
  from: stream:in
  stdin: "${header.x} {{dir}}\n"
  steps:
    - setHeader: {name: x, constant: secret}
    - body: <${body}>
    - show: a ${body}
a disabled step is skipped:
  - body: kept
  - setBody: {constant: lost, disabled: true}
  - show: a ${body}
steps may have an id and a description:
  - setBody: {id: first, description: Says hello, constant: hello}
  - show: a ${body}
setExchangePattern:
  - setExchangePattern: InOut
  - to: log:out?showExchangePattern=true&showBodyType=false
