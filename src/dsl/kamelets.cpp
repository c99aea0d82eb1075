// The built-in Kamelets, written as route templates.

#include "dsl/expansion.h"

namespace caravan {

std::string_view built_in_kamelets() {
  return R"yaml(
- routeTemplate:
    id: timer-source
    parameters: [{name: message}, {name: period, defaultValue: 1000}, {name: contentType, defaultValue: text/plain}, {name: repeatCount, required: false}]
    from:
      uri: timer:tick
      parameters: {period: "{{period}}", repeatCount: "{{?repeatCount}}"}
      steps: &message
        - setBody: {constant: "{{message}}"}
        - setHeader: {name: Content-Type, constant: "{{contentType:text/plain}}"}
        - to: kamelet:sink
- routeTemplate:
    id: cron-source
    parameters: [{name: schedule}, {name: message}]
    from: {uri: "cron:tick", parameters: {schedule: "{{schedule}}"}, steps: *message}
- routeTemplate:
    id: http-source
    parameters: [{name: url}, {name: period, defaultValue: 10000}, {name: contentType, defaultValue: application/json}]
    from:
      uri: timer:tick
      parameters: {period: "{{period}}"}
      steps:
        - setHeader: {name: Accept, constant: "{{contentType}}"}
        - to: "{{url}}"
        - to: kamelet:sink
- routeTemplate:
    id: webhook-source
    parameters: [{name: subpath, defaultValue: webhook}]
    from: {uri: "platform-http:/{{subpath}}", steps: [{setExchangePattern: InOnly}, {to: "kamelet:sink"}]}
- routeTemplate:
    id: log-sink
    parameters: &logging
      - {name: loggerName, defaultValue: log-sink}
      - {name: level, required: false}
      - {name: logMask, required: false}
      - {name: marker, required: false}
      - {name: multiline, required: false}
      - {name: showAllProperties, required: false}
      - {name: showBody, required: false}
      - {name: showBodyType, required: false}
      - {name: showCachedStreams, required: false}
      - {name: showExchangePattern, defaultValue: true}
      - {name: showHeaders, required: false}
      - {name: showProperties, required: false}
      - {name: showStreams, required: false}
    from: &log
      uri: kamelet:source
      steps:
        - to:
            uri: "log:{{loggerName}}"
            parameters:
              level: "{{?level}}"
              multiline: "{{?multiline}}"
              showAllProperties: "{{?showAllProperties}}"
              showBody: "{{?showBody}}"
              showBodyType: "{{?showBodyType}}"
              showExchangePattern: "{{showExchangePattern}}"
              showHeaders: "{{?showHeaders}}"
              showProperties: "{{?showProperties}}"
- routeTemplate: {id: log-action, parameters: *logging, from: *log}
- routeTemplate:
    id: http-sink
    parameters: [{name: url}, {name: method, defaultValue: POST}]
    from:
      uri: kamelet:source
      steps: [{removeHeaders: "CamelHttp*"}, {to: {uri: "{{url}}", parameters: {httpMethod: "{{method}}"}}}]
- routeTemplate:
    id: set-body-action
    parameters: [{name: value}]
    from: {uri: "kamelet:source", steps: [{setBody: {simple: "{{value}}"}}]}
- routeTemplate:
    id: insert-header-action
    parameters: [{name: name}, {name: value}]
    from: {uri: "kamelet:source", steps: [{setHeader: {name: "{{name}}", simple: "{{value}}"}}]}
- routeTemplate:
    id: drop-header-action
    parameters: [{name: name}]
    from: {uri: "kamelet:source", steps: [{removeHeader: "{{name}}"}]}
- routeTemplate:
    id: has-header-filter-action
    parameters: [{name: name}]
    from: {uri: "kamelet:source", steps: [{filter: {simple: "${header[{{name}}]} == null", steps: [stop]}}]}
- routeTemplate:
    id: simple-filter-action
    parameters: [{name: expression}]
    from: {uri: "kamelet:source", steps: [{choice: {when: [{simple: "{{expression}}"}], otherwise: {steps: [stop]}}}]}
- routeTemplate:
    id: json-serialize-action
    from:
      uri: kamelet:source
      steps: [{marshal: {json: {}}}, {setHeader: {name: Content-Type, constant: application/json}}]
- routeTemplate:
    id: json-deserialize-action
    from: {uri: "kamelet:source", steps: [{unmarshal: {json: {}}}, {removeHeader: Content-Type}]}
- routeTemplate:
    id: delay-action
    parameters: [{name: milliseconds}]
    from: {uri: "kamelet:source", steps: [{delay: {constant: "{{milliseconds}}"}}]}
- routeTemplate:
    id: throttle-action
    parameters: [{name: messages}, {name: timePeriod, defaultValue: 1000}]
    from: {uri: "kamelet:source", steps: [{throttle: {constant: "{{messages}}", timePeriodMillis: "{{timePeriod}}"}}]}
)yaml";
}

}  // namespace caravan
