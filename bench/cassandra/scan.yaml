- from:
    uri: cql:{{host}}/bench?table=events
    steps:
      - filter:
          simple: ${body[n]} == 777
          steps:
            - setBody: {simple: "${body[id]} ${body[note].length()}"}
            - to: stream:out
