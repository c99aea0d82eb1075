by size, for each key:
  routes:
    direct:in:
      - aggregate:
          correlationExpression: &letter {simple: "${body.substring(0,1)}"}
          aggregationStrategy: &list "#class:org.apache.camel.processor.aggregate.GroupedBodyAggregationStrategy"
          completionSize: 2
          steps: &group
            - show: >-
                group ${join(+)} ${exchangeProperty.CamelAggregatedSize}
                ${exchangeProperty.CamelAggregatedCompletedBy}
                ${exchangeProperty.CamelAggregatedCorrelationKey}
  steps: &four
    - body: a1,b1,b2,a2
    - split: &each {tokenize: ",", steps: [setHeader: {name: h, simple: "${body}"}, to: "direct:in"]}
the input goes on unchanged:
  routes:
    direct:in:
      - aggregate:
          correlationExpression: &all {constant: all}
          aggregationStrategy: *list
          completionSize: 2
          steps: *group
      - show: input ${body}
  steps: *four
by a size from the message:
  routes:
    direct:in:
      - setHeader: {name: size, constant: "4"}
      - aggregate:
          correlationExpression: *all
          aggregationStrategy: *list
          completionSizeExpression: {header: size}
          steps: *group
  steps: *four
by timeout:
  routes:
    direct:in:
      - aggregate:
          correlationExpression: *all
          aggregationStrategy: *list
          completionTimeout: 300
          completionTimeoutCheckerInterval: 20
          steps: *group
  steps: &four_then_wait [body: "a1,b1,b2,a2", split: *each, delay: {constant: "700"}]
by size, and the rest by timeout:
  routes:
    direct:in:
      - aggregate:
          correlationExpression: *all
          aggregationStrategy: *list
          completionSize: 3
          completionTimeout: 300
          completionTimeoutCheckerInterval: 20
          steps: *group
  steps: *four_then_wait
a timed-out group may be discarded:
  routes:
    direct:in:
      - aggregate:
          correlationExpression: *all
          aggregationStrategy: *list
          completionSize: 3
          completionTimeout: 300
          completionTimeoutCheckerInterval: 20
          discardOnCompletionTimeout: true
          steps: *group
  steps: *four_then_wait
by interval:
  routes:
    direct:in:
      - aggregate:
          correlationExpression: *all
          aggregationStrategy: *list
          completionInterval: 500
          steps: *group
  steps: *four_then_wait
by a predicate on the group:
  routes:
    direct:in:
      - aggregate:
          correlationExpression: *all
          aggregationStrategy: &joined "#class:org.apache.camel.processor.aggregate.StringAggregationStrategy"
          completionPredicate: {simple: "${exchangeProperty.CamelAggregatedSize} == 2"}
          steps: *group
  steps: *four
by a predicate on the input:
  routes:
    direct:in:
      - aggregate:
          correlationExpression: *all
          aggregationStrategy: *list
          eagerCheckCompletion: true
          completionPredicate: {simple: "${body} endsWith '2'"}
          steps: *group
  steps: *four
on stop:
  routes:
    direct:in:
      - aggregate:
          correlationExpression: *all
          aggregationStrategy: *list
          completionSize: 100
          forceCompletionOnStop: true
          steps: *group
  steps: *four
when a new key appears:
  routes:
    direct:in:
      - aggregate:
          correlationExpression: *letter
          aggregationStrategy: *list
          completionSize: 2
          completionOnNewCorrelationGroup: true
          steps: *group
  steps: [body: "a1,b1,b2", split: *each]
the latest message:
  routes:
    direct:in:
      - aggregate:
          correlationExpression: *letter
          aggregationStrategy: &latest "#class:org.apache.camel.processor.aggregate.UseLatestAggregationStrategy"
          completionSize: 2
          steps: &with_header [show: "group ${join(+)} [${header.h}]"]
  steps: *four
a list of bodies has the first message's headers:
  routes:
    direct:in:
      - aggregate:
          correlationExpression: *letter
          aggregationStrategy: *list
          completionSize: 2
          steps: *with_header
  steps: *four
joined text, from a bean:
  before:
    - beans:
        - name: joined
          type: org.apache.camel.processor.aggregate.StringAggregationStrategy
          properties: {delimiter: +}
  routes:
    direct:in:
      - aggregate:
          correlationExpression: *letter
          aggregationStrategy: joined
          completionSize: 2
          steps: *with_header
  steps: *four
a list of exchanges:
  routes:
    direct:in:
      - aggregate:
          correlationExpression: *all
          aggregationStrategy: "#class:org.apache.camel.processor.aggregate.GroupedExchangeAggregationStrategy"
          completionSize: 4
          steps: [show: "group ${body.size()}"]
  steps: *four
a list of messages:
  routes:
    direct:in:
      - aggregate:
          correlationExpression: *all
          aggregationStrategy: "#class:org.apache.camel.processor.aggregate.GroupedMessageAggregationStrategy"
          completionSize: 4
          steps: [split: {simple: "${body}", steps: [show: "part ${body} ${header.h}"]}]
  steps: *four
an empty key fails:
  outcome: fails
  steps:
    - show: a before
    - aggregate:
        correlationExpression: {header: unset}
        aggregationStrategy: *latest
        completionSize: 1
        steps: *group
an empty key may be ignored:
  - aggregate:
      correlationExpression: {header: unset}
      aggregationStrategy: *latest
      completionSize: 1
      ignoreInvalidCorrelationKeys: true
      steps: *group
  - show: a after
a closed key fails:
  outcome: fails
  routes:
    direct:in:
      - aggregate:
          correlationExpression: *all
          aggregationStrategy: *joined
          completionSize: 3
          closeCorrelationKeyOnCompletion: 10
          steps: *group
  steps: *four
a group's failure reaches onException:
  before:
    - onException:
        exception: [java.io.IOException]
        handled: {constant: "true"}
        steps: [show: "handler ${join(+)}"]
  routes:
    direct:in:
      - aggregate:
          correlationExpression: *all
          aggregationStrategy: *list
          completionSize: 4
          steps: [fail: java.io.IOException]
  steps: *four
every file of a poll:
  from: file:{{dir}}?repeatCount=1&initialDelay=0&sortBy=file:name&noop=true
  messages: 3
  files: {a: one, b: two, c: three}
  steps:
    - convertBodyTo: String
    - aggregate:
        correlationExpression: *all
        aggregationStrategy: *list
        completionFromBatchConsumer: true
        steps: *group
a completion rule is required:
  outcome: refused
  steps: [aggregate: {correlationExpression: *all, aggregationStrategy: *list, steps: *group}]
a strategy is required:
  outcome: refused
  steps: [aggregate: {correlationExpression: *all, completionSize: 2, steps: *group}]
timeout and interval exclude each other:
  outcome: refused
  steps:
    - aggregate:
        correlationExpression: *all
        aggregationStrategy: *list
        completionTimeout: 100
        completionInterval: 100
        steps: *group
