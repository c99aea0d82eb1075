- from:
    uri: stream:in
    steps:
      - unmarshal: {json: {}}
      - bean: addTotal
      - marshal: {json: {}}
      - to: stream:out
