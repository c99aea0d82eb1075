- from:
    uri: file:{{folder}}?noop=true&initialDelay=0&repeatCount=1
    steps:
      - split:
          tokenize: "\n"
          streaming: true
          steps:
            - unmarshal: {json: {library: Jackson}}
            - to:
                uri: cql:{{host}}/bench
                parameters:
                  cql: INSERT INTO events (id, n, note) VALUES (?, ?, ?)
                  consistencyLevel: LOCAL_QUORUM
