json keeps order and types:
  - setBody: {constant: '{ "z": 1, "a": [true, null, 2.5, "x"], "m": {"k": {}} }'}
  - unmarshal: &json {json: {}}
  - show: a ${body}
  - marshal: *json
  - show: b ${body} ${header.Content-Type}
json keeps long integers:
  - setBody: {constant: '{"id":228930314431312345,"big":123456789012345678901234567890}'}
  - unmarshal: *json
  - show: a ${body[id]} ${body[big]}
  - marshal: *json
  - show: b ${body}
json escapes:
  - setBody: {constant: '{"s":"q\"b\\ t\t Zürich"}'}
  - unmarshal: *json
  - body: ${body[s]}
  - show: a ${body}
  - marshal: *json
  - show: b ${body}
json scalars:
  - body: 7;"seven";true;[]
  - split: {tokenize: ;, steps: [unmarshal: *json, show: "a ${body}", marshal: *json, show: "b ${body}"]}
json printed prettily:
  - setBody: {constant: '{"a":[1,2],"b":{"c":"x"},"d":[{"e":1}],"f":[],"g":{}}'}
  - unmarshal: {json: {library: Jackson}}
  - marshal: {json: {library: Jackson, prettyPrint: true}}
  - to: stream:out
json of headers:
  - setHeader: {name: n, constant: {expression: "7", resultType: int}}
  - setHeader: {name: s, constant: "7"}
  - body: ${headers}
  - marshal: *json
  - show: a ${body}
json as a named map type:
  - setBody: {constant: '{"a":1}'}
  - unmarshal: {json: {unmarshalType: java.util.Map}}
  - show: a ${body[a]}
broken json fails with Jackson's exception:
  - setBody: {constant: '{"a":1,'}
  - doTry:
      steps: [unmarshal: *json]
      doCatch:
        - exception: [com.fasterxml.jackson.core.JsonProcessingException]
          steps: [show: "a ${body}"]
json broken in an unread field fails:
  outcome: fails
  steps:
    - setBody: {constant: '{"a":1,"b":tru}'}
    - show: a before
    - unmarshal: *json
    - show: b ${body[a]}
unmarshal may allow a null body:
  - unmarshal: {allowNullBody: true, json: {}}
  - show: a [${body}]
a format declared once is used by name:
  before: [dataFormats: [csv: {id: pipes, delimiter: "|"}]]
  steps: [body: "a|b", unmarshal: {custom: {ref: pipes}}, show: "a ${body}"]
csv as lists:
  - setBody: &table {constant: "id,name\n1,\"Lee, Ann\"\n2,\"say \"\"hi\"\"\"\n3,"}
  - unmarshal: &csv {csv: {}}
  - show: a ${body} ${body[1][1]}
  - marshal: *csv
  - to: &out "file:{{dir}}?fileName=out"
csv as maps, to json:
  - setBody: *table
  - unmarshal: &maps {csv: {useOrderedMaps: true}}
  - marshal: *json
  - show: a ${body}
csv as maps and back:
  - setBody: *table
  - unmarshal: *maps
  - marshal: *csv
  - to: *out
csv read lazily:
  - setBody: *table
  - unmarshal: {csv: {useMaps: true, lazyLoad: true}}
  - split: {simple: "${body}", streaming: true, steps: [show: "a ${body[id]} [${body[name]}]"]}
csv with given column names:
  - setBody: *table
  - unmarshal: {csv: {useOrderedMaps: true, header: "n,who", skipHeaderRecord: true}}
  - show: a ${body}
csv with a line break in a field, blank rows and CRLF:
  - setBody: {constant: "a,\"x\ny\"\r\n\r\nb,z"}
  - unmarshal: *csv
  - marshal: *json
  - show: a ${body}
csv with another delimiter, comments and spaces:
  - setBody: {constant: "# note\na ; b\n c;d"}
  - unmarshal: {csv: {delimiter: ;, commentMarker: "#", ignoreSurroundingSpaces: true}}
  - marshal: *json
  - show: a ${body}
csv keeps spaces by default:
  - setBody: {constant: "a , b\n c,d"}
  - unmarshal: *csv
  - marshal: *json
  - show: a ${body}
csv from json, with a header:
  - setBody: &records {constant: '[{"a":1,"b":"x,y"},{"a":2,"b":null}]'}
  - unmarshal: *json
  - marshal: {csv: {header: "b,a"}}
  - to: *out
csv with everything quoted:
  - setBody: *records
  - unmarshal: *json
  - marshal: {csv: {quoteMode: ALL, recordSeparator: "|"}}
  - to: *out
csv from one map:
  - setBody: {constant: '{"a":1,"b":"x y"}'}
  - unmarshal: *json
  - marshal: *csv
  - to: *out
csv with an open quote fails:
  outcome: fails
  steps: [setBody: {constant: 'a,"b'}, show: a before, unmarshal: *csv, show: b after]
base64 both ways:
  - body: Zürich??>>
  - marshal: &base64 {base64: {}}
  - to: *out
  - unmarshal: *base64
  - show: a ${body}
base64 breaks long lines:
  - body: ${pad('x',100,'y')}
  - marshal: *base64
  - to: *out
base64 for addresses, on one line:
  - body: ${pad('??>>',100,'?')}
  - marshal: {base64: {urlSafe: true, lineLength: 0}}
  - to: *out
gzip both ways:
  - body: hello hello hello
  - marshal: &gzip {gzipDeflater: {}}
  - unmarshal: *gzip
  - show: a ${body}
gzip reads what the gzip program wrote:
  - body: H4sIAAAAAAAAA0srys9VSK/KLAAAD/b9NAkAAAA=
  - unmarshal: *base64
  - unmarshal: *gzip
  - show: a ${body}
gzip fails on plain text:
  outcome: fails
  steps: [body: plain, show: a before, unmarshal: *gzip, show: "b ${body}"]
