# Moves every queue of an old broker into Caravan's, with headers, properties, priority and expiry.
# A message leaves the old broker only once it is on Caravan's disk.
#
#   caravan run drain.yaml --property old=tcp://old-host:61616 --data-dir data
#
# On Artemis a wildcard leaves the backlog, so add --property queues=NAME.
- route:
    id: drain
    from:
      uri: "activemq:queue:{{queues:>}}"
      parameters:
        brokerURL: "{{old:tcp://localhost:61616}}"
        username: "{{?user}}"
        password: "{{?password}}"
        disableReplyTo: true
        allowSteeringHeaders: true
      steps:
        - setHeader:
            name: CamelJmsDestinationName
            header: JMSDestination
        - to: jms:queue:drained?preserveMessageQos=true
