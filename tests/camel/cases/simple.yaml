text and escapes:
  steps: &message
    - setHeader: {name: name, constant: Ann Lee}
    - setHeader: {name: key, constant: name}
    - setHeader: {name: n, constant: {expression: "7", resultType: int}}
    - setHeader: {name: zero, constant: {expression: "0", resultType: int}}
    - setHeader: {name: long, constant: {expression: "10", resultType: long}}
    - setHeader: {name: minus, constant: "-3"}
    - setHeader: {name: digits, constant: "007"}
    - setHeader: {name: price, constant: "10.5"}
    - setHeader: {name: empty, constant: ""}
    - setHeader: {name: a.b, constant: dotted}
    - setProperty: {name: p, constant: property}
    - setVariable: {name: v, constant: variable}
    - body: Hello World
  expressions:
    - plain text
    - "  trimmed ${body}  "
    - a\tb
    - a\}b
    - cost $5 {x}
    - $simple{body}
    - ${body} == 'x' && true
    - '"${body}" ''${header.n}'''
    - ${header.unset}${null}x
    - simple: {expression: " ${body} ", trim: false}
    - simple: {expression: "${header.digits}", resultType: int}
    - simple: {expression: "${header.n} > 5", resultType: java.lang.Boolean}
parts of the exchange:
  steps: *message
  expressions:
    - ${exception.message}
    - ${in.body}
    - ${bodyAs(String)}
    - ${mandatoryBodyAs(String)}
    - ${bodyOneLine}
    - ${header.NAME}
    - ${headers.name}
    - ${in.header.name}
    - ${header[name]}
    - ${header:name}
    - ${header.a.b}
    - ${header[a.b]}
    - ${header.${header.key}}
    - ${headerAs(digits,Integer)}
    - ${headerAs(name,Integer)}
    - ${exchangeProperty.p}
    - ${exchangeProperty[p]}
    - ${variable.v}
    - ${variableAs(v,String)}
    - ${variables.size}
    - ${headers.size}
    - ${routeId}
    - ${header.n}++
    - ${header.n}--
    - ${header.digits}++
methods of text:
  steps: *message
  expressions:
    - ${body.length}
    - ${body.length()}
    - ${body.toLowerCase()}
    - ${body.toUpperCase().substring(6)}
    - ${body.substring(1,4)}
    - ${body.substring(99)}
    - ${body.indexOf('o')}
    - ${body.lastIndexOf('o')}
    - ${body.charAt(1)}
    - ${body.contains('lo W')}
    - ${body.startsWith("Hell")}
    - ${body.endsWith('x')}
    - ${body.isEmpty()}
    - ${body.equalsIgnoreCase('hello world')}
    - ${body.replace('l', 'L')}
    - ${body.replaceAll('[aeo]+', '_')}
    - ${body.replaceFirst('(l+)o', '<$1>')}
    - ${body.matches('H.*d')}
    - ${body.split(' ')[1]}
    - ${body.concat(${header.name})}
    - ${header.name.toString()}
    - ${header.unset?.length()}
    - ${header.unset.length()}
lists and maps:
  steps: &document
    - setBody:
        constant: >-
          {"id": 7, "name": "Ann", "price": 10.5, "paid": true, "none": null, "tags": ["a", "b", "c"],
          "numbers": [3, 1, 2, 3], "empty": [], "address": {"city": "Oslo", "zip code": "0150"},
          "lines": [{"sku": "x", "count": 2}, {"sku": "y", "count": 5}]}
    - unmarshal: {json: {}}
  expressions:
    - ${body[id]}
    - ${body['name']}
    - ${body[price]} ${body[paid]} ${body[none]} ${body[unset]}
    - ${body[tags]}
    - ${body[address]}
    - ${body[address][city]}
    - ${body[address][zip code]}
    - ${body[tags][0]}${body[tags][last]}${body[tags][last-1]}
    - ${body[tags][3]}
    - ${body[lines][1][sku]}
    - ${body[tags].size()}
    - ${body[tags].get(1)}
    - ${body[tags].contains('b')}
    - ${body[empty].isEmpty()}
    - ${body.size()}
    - ${body.get('name')}
    - ${body.containsKey('none')}
    - ${body[address].keySet()}
    - ${body[address].values()}
    - ${body[name].toUpperCase()}
    - ${body[unset][city]}
  predicates:
    - ${body[id]} == 7
    - ${body[id]} == '7'
    - ${body[price]} > 9.5
    - ${body[price]} <= ${body[id]}
    - ${body[paid]}
    - ${body[paid]} == 'true'
    - ${body[none]} == null
    - ${body[empty]}
    - ${body[tags]}
    - ${body[tags]} contains 'b'
    - ${body[numbers]} contains 2
    - ${body[name]} in ${body[tags]}
    - ${body} is 'java.util.Map'
    - ${body[tags]} is 'java.util.List'
    - ${body[id]} is 'Integer'
    - ${body[name]} !is 'String'
functions of text:
  steps: *message
  expressions:
    - ${uppercase()} ${lowercase(${header.name})} ${capitalize('ann lee')}
    - ${trim('  a ')}|${normalizeWhitespace('a   b ')}
    - ${substring(2)}|${substring(-2)}|${substring(1,-1)}|${substring(1,2,${header.name})}
    - ${substringBefore('o')}|${substringAfter('o')}|${substringBetween('H','W')}
    - ${substringAfter(${header.name},'z')}
    - ${replace(World,There)} ${replace(n,&empty;,${header.name})}
    - ${concat(${header.name},${body},'-')}
    - ${pad(${header.n},-4,'0')} ${pad('ab',4,'.')}
    - ${quote()} ${unquote('"x"')} ${safeQuote(${header.n})} ${safeQuote(${header.digits})}
    - ${length()} ${length(${header.name})}
    - ${contains('world')} ${isEmpty(${header.empty})} ${isEmpty(${header.unset})}
    - ${isAlpha()} ${isNumeric(${header.digits})} ${isAlphaNumeric('a1')}
    - ${hash(${body})}
    - ${hash(${body},MD5)}
    - ${kindOfType(${header.n})} ${kindOfType(${body})} ${kindOfType(${header.unset})}
    - ${convertTo(${header.digits},Integer)}
functions of numbers:
  steps: *message
  expressions:
    - ${sum(1,${header.n},-3)}
    - ${max(3,${header.digits})} ${min(3,${header.n})} ${average(1,2,6)}
    - ${abs(-4)} ${ceil(${header.price})} ${floor(${header.price})}
    - ${range(1,4)}
    - ${random(5,6)}
functions of collections:
  steps: *document
  expressions:
    - ${size(${body[tags]})} ${size(${body[none]})}
    - ${join(;,#,${body[tags]})}
    - ${list(1,b,${body[id]})}
    - ${map(a,1,b,${body[name]})}
    - ${distinct(${body[numbers]})}
    - ${reverse(${body[tags]})}
    - ${sort(${body[numbers]},true)}
    - ${sum(${body[numbers]})}
    - ${forEach(${body[tags]},${uppercase()})}
    - ${filter(${body[numbers]},${body} > 1)}
    - ${size(${split('a;b;c',';')})}
    - ${newEmpty(list)} ${newEmpty(map)}
    - ${toJson(${body[address]})}
conditions inside a template:
  steps: *message
  expressions:
    - ${iif(${header.n} > 5,big,small)}
    - "${header.n > 5 ? 'big' : 'small'}"
    - "${header.unset} ?: 'nobody'"
    - "${header.zero} ?: 'nothing'"
    - "${header.name} ?: 'nobody'"
    - ${not(${header.n} > 5)}
    - ${substringAfter('Hello')} ~> ${trim()} ~> ${uppercase()}
    - ${header.unset} ?~> ${uppercase()}
    - ${assert(${header.n} > 9,'too small')}
    - ${throwException('stop')}
an init block:
  steps: *message
  expressions:
    - |-
      $init{
        $who := ${uppercase(${header.name})};
        $limit := 18;
      }init$
      $who is under $limit
properties and the environment:
  properties: {colour: red}
  expressions:
    - ${properties:colour} ${properties:size:large}
    - ${propertiesExist:colour} ${propertiesExist:size} ${propertiesExist:!size}
    - ${env.HOME} ${env:HOME} ${sysenv.HOME}
dates:
  steps:
    - setHeader: {name: when, constant: {expression: "1700000000123", resultType: long}}
  expressions:
    - ${date-with-timezone:header.when:UTC:yyyy-MM-dd'T'HH:mm:ss.SSS}
    - ${date-with-timezone:header.when:Asia/Tokyo:EEE, d MMM yy h.mm a Z}
    - ${date-with-timezone:header.when:America/New_York:EEEE MMMM D XXX}
    - ${date-with-timezone:header.when+24h:UTC:yyyyMMdd}
    - ${date-with-timezone:header.when-1h30m:UTC:HHmm}
    - ${date:header.when:yyyy}
  predicates:
    - ${date:now:yyyyMMdd} regex '20\d{6}'
    - ${date:millis} > ${header.when}
values that differ on every run:
  predicates:
    - ${random(3)} regex '[012]'
    - ${uuid(random)} regex '[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}'
    - ${uuid} != ${uuid}
    - ${exchangeId} == ${exchangeId}
    - ${id} != null
comparisons:
  steps: *message
  predicates:
    - ${header.digits} == 7
    - ${header.digits} == '7'
    - ${header.price} > '9.5'
    - ${header.price} > 9.5
    - ${header.name} > 'Ann'
    - ${body} == "Hello World"
    - ${body} == 'Hello ${header.unset}World'
    - ${body} =~ 'hello world'
    - ${body} ~~ 'WORLD'
    - ${body} regex 'Hello'
    - ${body} regex '\w+ \w+'
    - ${header.n} in '5,6,7'
    - ${header.n} range '1..7'
    - ${header.n} !range '8..9'
    - ${header.n}++ == 8
    - ${header.unset} == null
    - ${header.empty} == null
    - ${header.empty} == ''
    - ${header.unset} < 1
    - ${header.unset} !contains 'x'
    - ${header.n} == 7 || ${header.n} == 8 && ${header.n} == 9
    - ${header.n} == 9 && ${header.n} == 8 || ${header.n} == 7
    - ${header.long} contains '0'
    - ${header.long} contains 10
    - ${header.long} ~~ '0'
    - ${header.minus} range '0..7'
    - ${header.n} == false
    - ${header.zero}
    - ${header.empty}
    - ${header.unset}
    - ${header.name}
    - "true"
a fraction counts against a whole number:
  steps: *document
  predicates: ["${body[price]} > 10"]
  caravan: ["${body[price]} > 10  =>  true"]
only 1 equals true:
  steps: *message
  predicates: ["${header.n} == true"]
  caravan: ["${header.n} == true  =>  false"]
an unknown function is refused:
  outcome: refused
  expressions: ["${bdoy}"]
an open function is refused:
  outcome: refused
  expressions: ["${body"]
an unknown operator is refused:
  outcome: refused
  predicates: ["${body} === 1"]
an operator without its right side is refused:
  outcome: refused
  predicates: ["${body} =="]
