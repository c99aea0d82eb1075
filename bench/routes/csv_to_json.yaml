# Turns each row of a CSV file into a line of JSON.
- from:
    uri: file:{{folder}}/in?noop=true&repeatCount=1&initialDelay=0
    steps:
      - unmarshal: {csv: {useOrderedMaps: true, lazyLoad: true}}
      - split:
          simple: ${body}
          streaming: true
          steps:
            - marshal: {json: {}}
            - to: file:{{folder}}?fileName=out&fileExist=Append&appendChars=\n
