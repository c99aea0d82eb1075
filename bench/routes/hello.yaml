- from:
    uri: timer:hello?delay=0&repeatCount=1
    steps:
      - setBody: {constant: hello}
      - to: stream:out
