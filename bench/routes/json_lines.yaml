# Keeps the large orders of a JSON-lines file.
- from:
    uri: file:{{folder}}/in?noop=true&repeatCount=1&initialDelay=0
    steps:
      - split:
          tokenize: '\n'
          streaming: true
          steps:
            - unmarshal: {json: {}}
            - filter:
                simple: ${body[total]} >= 500
                steps:
                  - marshal: {json: {}}
                  - to: file:{{folder}}?fileName=out&fileExist=Append&appendChars=\n
