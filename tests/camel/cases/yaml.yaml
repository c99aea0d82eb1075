a bare scheme takes its path from parameters:
  text: |
    - route:
        id: named
        description: Says hello twice
        from:
          uri: timer
          parameters: {timerName: tick, repeatCount: 1, delay: 0}
          steps:
            - setBody: {expression: {simple: {expression: "hello ${routeId}"}}}
            - to: {uri: stream, parameters: {kind: out}}
            - to: {uri: file, parameters: {directoryName: "{{dir}}", fileName: "a b.txt"}}
RAW keeps a value as it is:
  - body: text
  - to: file:{{dir}}?fileName=RAW(a+b%c&d.txt)
  - to: file:{{dir}}?fileName=RAW{e+(f).txt}&fileExist=Fail
  - to: file:{{dir}}?fileName=g+h.txt
placeholders:
  properties: {who: Ann, greeting: "hello {{who}}", flag: "true"}
  expressions:
    - constant: "{{greeting}}!"
    - constant: "{{unset:fallback}} {{who:fallback}} [{{unset:}}]"
    - constant: "{{env:HOME}} {{env:CARAVAN_UNSET:none}}"
    - constant: "{{!flag}}"
    - constant: "{{unset:{{who}}}}"
    - "{{who}} in ${routeId}"
placeholders in addresses and options:
  properties: {target: "stream:out", count: "2", flag: "true"}
  from: timer:start?delay=0&period=1&repeatCount={{count}}&fixedRate={{?unset}}
  messages: 2
  steps:
    - body: a,b
    - split: {tokenize: ",", streaming: "{{flag}}", steps: [to: "{{target}}"]}
an unset placeholder is refused:
  outcome: refused
  steps: [to: "log:{{unset}}"]
an unset environment variable is refused:
  outcome: refused
  steps: [setBody: {constant: "{{env:CARAVAN_UNSET}}"}]
a route that does not start by itself:
  text: |
    - route:
        autoStartup: false
        from:
          uri: timer:off?delay=0&period=1
          steps: [setBody: {constant: never}, to: "stream:out"]
    - from:
        uri: timer:on?repeatCount=1&delay=30
        steps: [setBody: {constant: ran}, to: "stream:out"]
block scalars and comments:
  text: |
    # A comment.
    - from:
        uri: timer:start?repeatCount=1&delay=0
        steps:
          - setBody:
              constant: 010  # Text, not a number.
          - setBody:
              simple: |
                first ${body}
                  second
          - to: stream:out
an unknown step is refused:
  outcome: refused
  steps: [setBoddy: {constant: x}]
an unknown field is refused:
  outcome: refused
  steps: [split: {tokenize: ",", streamin: true, steps: [show: a ran]}]
a step without its expression is refused:
  outcome: refused
  steps: [setHeader: {name: a}]
two routes with one id are refused:
  outcome: refused
  text: |
    - route: {id: same, from: {uri: "direct:a", steps: [to: "log:a"]}}
    - route: {id: same, from: {uri: "direct:b", steps: [to: "log:b"]}}
