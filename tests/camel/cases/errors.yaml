an exception ends the route:
  outcome: fails
  steps: [show: a before, fail: java.lang.IllegalStateException, show: b after]
a failure does not stop later messages:
  outcome: fails
  from: timer:start?repeatCount=3&delay=0&period=1&includeMetadata=true
  messages: 3
  steps:
    - filter:
        simple: ${exchangeProperty.CamelTimerCounter} == 2
        steps: [fail: java.io.IOException]
    - show: a ${exchangeProperty.CamelTimerCounter}
doTry catches, finishes and goes on:
  - doTry:
      steps: [body: tried, fail: java.io.IOException, show: a never]
      doCatch:
        - exception: [java.io.IOException]
          steps: [show: "caught ${body} ${exception.message} / ${exception}"]
      doFinally: {steps: [show: finally]}
  - show: after ${body} [${exception.message}]
doFinally runs without a failure:
  - doTry:
      steps: [show: a tried]
      doCatch: [{exception: [java.lang.Exception], steps: [show: b never]}]
      doFinally: {steps: [show: c finally]}
doFinally runs when nothing catches:
  outcome: fails
  steps:
    - doTry:
        steps: [fail: java.io.IOException]
        doCatch: [{exception: [java.lang.RuntimeException], steps: [show: a never]}]
        doFinally: {steps: [show: "b finally ${exception.message}", show: c still]}
    - show: d never
the first matching doCatch wins, by ancestry:
  - doTry:
      steps: [fail: java.io.FileNotFoundException]
      doCatch:
        - {exception: [java.lang.IllegalArgumentException], steps: [show: a wrong]}
        - {exception: [java.sql.SQLException, java.io.IOException], steps: [show: b parent]}
        - {exception: [java.io.FileNotFoundException], steps: [show: c exact]}
doCatch with onWhen:
  - doTry:
      steps: [fail: java.io.IOException]
      doCatch:
        - exception: [java.io.IOException]
          onWhen: {simple: "${exception.message} contains 'other'"}
          steps: [show: a wrong]
        - exception: [java.io.IOException]
          onWhen: {simple: "${exception.message} contains 'broke'"}
          steps: [show: b right]
doCatch searches causes:
  - body: seven
  - doTry:
      steps: [convertBodyTo: int]
      doCatch: [{exception: [java.lang.NumberFormatException], steps: [show: a caught]}]
a failure in doCatch reaches the outer doTry:
  - doTry:
      steps:
        - doTry:
            steps: [fail: java.io.IOException]
            doCatch:
              - {exception: [java.io.IOException], steps: [fail: java.lang.IllegalStateException]}
            doFinally: {steps: [show: a inner finally]}
      doCatch: [{exception: [java.lang.Exception], steps: [show: "b ${exception}"]}]
doTry catches a called route's failure:
  routes:
    direct:a: [body: changed, fail: java.io.IOException]
  steps:
    - doTry:
        steps: [to: "direct:a"]
        doCatch: [{exception: [java.io.IOException], steps: [show: "caught ${body}"]}]
doTry turns off onException:
  before:
    - onException: &handle_io
        exception: [java.io.IOException]
        handled: &yes {constant: "true"}
        steps: [show: "handler ${body} ${exception.message}"]
  steps:
    - doTry:
        steps: [fail: java.io.IOException]
        doCatch: [{exception: [java.io.IOException], steps: [show: caught]}]
an exception's message is a template:
  - body: order 7
  - doTry:
      steps:
        - throwException: {exceptionType: java.lang.RuntimeException, message: "bad ${body}"}
      doCatch:
        - exception: [java.lang.Throwable]
          steps:
            - show: a ${exception.message} ${exception.class.name} ${exception.class.simpleName}
            - show: b ${exchangeProperty.CamelExceptionCaught}
handled ends the route well:
  before: [onException: *handle_io]
  steps: [body: x, fail: java.io.IOException, show: a never]
handled in a called route ends the caller:
  before: [onException: *handle_io]
  routes:
    direct:a: [fail: java.io.IOException]
  steps: [to: "direct:a", show: a never]
without handled the message still fails:
  outcome: fails
  before: [onException: {exception: [java.io.IOException], steps: [show: handler ran]}]
  routes:
    direct:a: [fail: java.io.IOException]
  steps: [to: "direct:a", show: a never]
handled may depend on the message:
  outcome: fails
  before:
    - onException:
        exception: [java.io.IOException]
        handled: {simple: "${body} == 'minor'"}
        steps: [show: "handler ${body}"]
  steps: [body: major, fail: java.io.IOException]
continued resumes after the failed step:
  before:
    - onException: {exception: [java.io.IOException], continued: *yes, steps: [body: mended]}
  steps: [fail: java.io.IOException, show: "a ${body} [${exception.message}]"]
the closest ancestor's handler wins:
  before:
    - onException: {exception: [java.lang.Exception], handled: *yes, steps: [show: a general]}
    - onException: *handle_io
  steps: [fail: java.io.FileNotFoundException]
the innermost cause's handler wins:
  before:
    - onException:
        exception: [org.apache.camel.InvalidPayloadException]
        handled: *yes
        steps: [show: a outer]
    - onException:
        exception: [java.lang.NumberFormatException]
        handled: *yes
        steps: [show: b inner]
  steps: [body: seven, convertBodyTo: int]
a handler for another exception does nothing:
  outcome: fails
  before: [onException: *handle_io]
  steps: [show: a before, fail: java.lang.IllegalStateException]
onException with onWhen:
  before:
    - onException:
        exception: [java.io.IOException]
        onWhen: {simple: "${body} == 'special'"}
        handled: *yes
        steps: [show: "special ${body}"]
    - onException: *handle_io
  steps:
    - body: plain,special
    - split: {tokenize: ",", steps: [fail: java.io.IOException]}
a failure inside a handler fails the message:
  outcome: fails
  before:
    - onException:
        exception: [java.io.IOException]
        handled: *yes
        steps: [show: a handler, fail: java.io.IOException, show: b never]
  steps: [fail: java.io.IOException]
a handler knows where it failed:
  before:
    - onException:
        exception: [java.io.IOException]
        handled: *yes
        steps: [show: "a ${exchangeProperty.CamelFailureRouteId} ${routeId}"]
  routes:
    direct:inner: [fail: java.io.IOException]
  steps: [to: "direct:inner"]
a handler may get the original message:
  before:
    - onException:
        exception: [java.io.IOException]
        useOriginalMessage: true
        handled: *yes
        steps: [show: "a [${body}] [${header.h}]"]
  from: stream:in
  stdin: "original\n"
  steps: &change_and_fail
    - body: changed
    - setHeader: {name: h, constant: added}
    - fail: java.io.IOException
redelivery repeats only the failed step:
  before:
    - errorHandler:
        defaultErrorHandler: {redeliveryPolicy: {maximumRedeliveries: 5, redeliveryDelay: 1}}
  steps:
    - show: a once
    - body: ${assert(${header.CamelRedeliveryCounter} == 2,'not yet')}
    - show: >-
        b ${header.CamelRedeliveryCounter} ${header.CamelRedeliveryMaxCounter}
        ${header.CamelRedelivered}
redelivery runs out:
  outcome: fails
  before:
    - errorHandler:
        defaultErrorHandler: {redeliveryPolicy: {maximumRedeliveries: 2, redeliveryDelay: 1}}
  unguarded: &flaky
    direct:flaky:
      - show: try [${header.CamelRedeliveryCounter}] [${body}]
      - body: changed
      - fail: java.io.IOException
  steps: [show: a once, to: "direct:flaky"]
onException redelivers before it handles:
  before:
    - onException:
        exception: [java.io.IOException]
        redeliveryPolicy:
          maximumRedeliveries: 3
          redeliveryDelay: 1
          useExponentialBackOff: true
          backOffMultiplier: 2
          maximumRedeliveryDelay: 3
        handled: *yes
        steps: &count [show: "a ${header.CamelRedeliveryCounter} ${header.CamelRedelivered}"]
  unguarded: *flaky
  steps: [to: "direct:flaky"]
retryWhile:
  before:
    - onException:
        exception: [java.io.IOException]
        retryWhile: {simple: "${header.CamelRedeliveryCounter} < 3"}
        redeliveryPolicy: {redeliveryDelay: 1}
        handled: *yes
        steps: *count
  unguarded: *flaky
  steps: [to: "direct:flaky"]
a handler that does not handle sees the count of redeliveries:
  outcome: fails
  before:
    - onException:
        exception: [java.io.IOException]
        redeliveryPolicy: {maximumRedeliveries: 2, redeliveryDelay: 1}
        steps: *count
  steps: [fail: java.io.IOException]
a called route's own handler keeps its caller from redelivering:
  outcome: fails
  before:
    - errorHandler:
        defaultErrorHandler: {redeliveryPolicy: {maximumRedeliveries: 2, redeliveryDelay: 1}}
  routes: *flaky
  steps: [to: "direct:flaky"]
the dead letter channel gets the message as changed:
  before: [errorHandler: &dead {deadLetterChannel: {deadLetterUri: "direct:dead"}}]
  routes: &dead_route
    direct:dead:
      - show: dead [${body}] [${header.h}] ${exception.message} [${header.CamelRedeliveryCounter}]
  steps: *change_and_fail
the dead letter channel may get the original:
  before:
    - errorHandler: {deadLetterChannel: {deadLetterUri: "direct:dead", useOriginalMessage: true}}
  routes: *dead_route
  from: stream:in
  stdin: "original\n"
  steps: *change_and_fail
the dead letter channel comes after redelivery:
  before:
    - errorHandler:
        deadLetterChannel:
          deadLetterUri: direct:dead
          redeliveryPolicy: {maximumRedeliveries: 2, redeliveryDelay: 1}
  routes: *dead_route
  unguarded: *flaky
  steps: [to: "direct:flaky"]
onException comes before the dead letter channel:
  before: [errorHandler: *dead, onException: *handle_io]
  routes: *dead_route
  steps:
    - body: io,state
    - split:
        tokenize: ","
        steps:
          - filter: {simple: "${body} == 'io'", steps: [fail: java.io.IOException]}
          - fail: java.lang.IllegalStateException
a handler without steps leaves the message to the dead letter channel:
  before:
    - errorHandler: *dead
    - onException:
        exception: [java.io.IOException]
        redeliveryPolicy: {maximumRedeliveries: 1, redeliveryDelay: 1}
  routes: *dead_route
  unguarded: *flaky
  steps: [to: "direct:flaky"]
a handler may not be both handled and continued:
  outcome: refused
  before: [onException: {exception: [java.io.IOException], handled: *yes, continued: *yes}]
  steps: [show: a ran]
an unknown processor is refused:
  outcome: refused
  steps: [process: {ref: nobody}]
an unknown bean is refused:
  outcome: refused
  steps: [bean: {ref: nobody}]
