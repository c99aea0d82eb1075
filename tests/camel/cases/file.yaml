a read file moves to .camel:
  from: file:{{dir}}/in?repeatCount=1&initialDelay=0
  files: {in/a.txt: hello, in/.hidden: left}
  steps:
    - show: a ${body} ${header.CamelFileName} ${header.CamelFileLength} ${header.CamelFileParent}
the file functions:
  from: file:{{dir}}/in?repeatCount=1&initialDelay=0&recursive=true
  files: {in/sub/orders.tar.gz: hello}
  expressions:
    - ${file:name}
    - ${file:name.ext}
    - ${file:name.ext.single}
    - ${file:name.noext}
    - ${file:name.noext.single}
    - ${file:onlyname}
    - ${file:onlyname.noext}
    - ${file:ext}
    - ${file:parent}
    - ${file:path}
    - ${file:absolute.path}
    - ${file:length}
    - ${file:size}
    - ${header.CamelFileNameOnly}
    - ${header.CamelFileRelativePath}
    - ${header.CamelFileAbsolutePath}
noop leaves the file:
  from: file:{{dir}}?repeatCount=1&initialDelay=0&noop=true
  files: &one {a.txt: hello}
  steps: &show [show: "a ${file:name} ${body}"]
delete removes the file:
  from: file:{{dir}}?repeatCount=1&initialDelay=0&delete=true
  files: *one
  steps: *show
move to a folder:
  from: file:{{dir}}?repeatCount=1&initialDelay=0&move=done
  files: *one
  steps: *show
move by a template:
  from: file:{{dir}}?repeatCount=1&initialDelay=0&move=done/${file:name.noext}.old
  files: *one
  steps: *show
preMove:
  from: file:{{dir}}?repeatCount=1&initialDelay=0&preMove=busy
  files: *one
  steps: [show: "a ${file:onlyname} ${file:parent} ${body}"]
a move after preMove starts from there:
  from: file:{{dir}}?repeatCount=1&initialDelay=0&preMove=busy&move=../done
  files: *one
  steps: [show: "a ${body}"]
moveFailed:
  outcome: fails
  from: file:{{dir}}?repeatCount=1&initialDelay=0&moveFailed=bad
  files: *one
  steps: [fail: java.io.IOException]
include and exclude:
  from: file:{{dir}}?repeatCount=1&initialDelay=0&include=.*\.csv&exclude=tmp.*&sortBy=file:name
  files: &several {b.csv: "22", A.CSV: "4444", tmp.csv: "1", c.txt: "333", sub/d.csv: "55555"}
  messages: 2
  steps: *show
includeExt:
  from: file:{{dir}}?repeatCount=1&initialDelay=0&includeExt=txt,json
  files: *several
  steps: *show
antInclude in subfolders:
  from: file:{{dir}}?repeatCount=1&initialDelay=0&recursive=true&antInclude=sub/**/*.csv
  files: *several
  steps: *show
one file by name:
  from: file:{{dir}}?repeatCount=1&initialDelay=0&fileName=c.txt
  files: *several
  steps: *show
sorted in reverse, with batch properties:
  from: file:{{dir}}?repeatCount=1&initialDelay=0&sortBy=reverse:file:length
  files: *several
  messages: 4
  steps:
    - show: >-
        a ${file:name} ${exchangeProperty.CamelBatchIndex} ${exchangeProperty.CamelBatchSize}
        ${exchangeProperty.CamelBatchComplete}
only files with a done file:
  from: file:{{dir}}?repeatCount=1&initialDelay=0&doneFileName=${file:name}.done
  files: {a.txt: ready, a.txt.done: "", b.txt: not ready}
  steps: *show
an empty file is a message:
  from: file:{{dir}}?repeatCount=1&initialDelay=0
  files: {empty.txt: ""}
  steps: *show
a streamed file keeps its last line, and can be read again:
  from: file:{{dir}}?repeatCount=1&initialDelay=0
  files: {a.txt: "one\ntwo\nthree"}
  steps:
    - split: {tokenize: '\n', streaming: true, steps: *show}
    - show: b ${bodyOneLine}
a copy keeps its name:
  from: file:{{dir}}/in?repeatCount=1&initialDelay=0&recursive=true&delete=true
  files: {in/sub/a.txt: "hello\r\n"}
  steps: [to: "file:{{dir}}/out", show: "a ${header.CamelFileNameProduced}"]
flatten:
  from: file:{{dir}}/in?repeatCount=1&initialDelay=0&recursive=true&delete=true
  files: {in/sub/a.txt: hello}
  steps: [to: "file:{{dir}}/out?flatten=true"]
a name from a template or a header:
  - body: a,b
  - split: {tokenize: ",", steps: [to: "file:{{dir}}?fileName=parts/${body}.txt"]}
  - setHeader: {name: CamelFileName, constant: named.txt}
  - to: file:{{dir}}
  - to: file:{{dir}}?fileName=option.txt
writing overrides by default:
  files: *one
  steps: [body: new, to: "file:{{dir}}?fileName=a.txt"]
append, with a separator:
  files: *one
  steps:
    - body: 1,2,3
    - split:
        tokenize: ","
        steps: [to: 'file:{{dir}}?fileName=a.txt&fileExist=Append&appendChars=\n']
an existing file may be left:
  files: *one
  steps: [body: new, to: "file:{{dir}}?fileName=a.txt&fileExist=Ignore"]
an existing file may be an error:
  outcome: fails
  files: *one
  steps: [body: new, to: "file:{{dir}}?fileName=a.txt&fileExist=Fail"]
an existing file may be moved:
  files: *one
  steps: [body: new, to: "file:{{dir}}?fileName=a.txt&fileExist=Move&moveExisting=${file:name}.bak"]
a temporary name and a done file:
  - body: new
  - to: file:{{dir}}?fileName=a.txt&tempPrefix=.part-&doneFileName=${file:name}.done
a null body is an error:
  outcome: fails
  steps: [show: a before, to: "file:{{dir}}?fileName=a.txt"]
a null body may make an empty file:
  - to: file:{{dir}}?fileName=a.txt&allowNullBody=true
a name may not leave the folder:
  outcome: fails
  steps:
    - body: text
    - show: a before
    - setHeader: {name: CamelFileName, constant: ../outside.txt}
    - to: file:{{dir}}/out
writing in a charset:
  - body: Zürich
  - to: file:{{dir}}?fileName=a.txt&charset=ISO-8859-1
reading in a charset:
  from: file:{{dir}}?repeatCount=1&initialDelay=0&charset=ISO-8859-1
  files: {a.txt: é}
  steps: [convertBodyTo: String, show: "a ${body}"]
