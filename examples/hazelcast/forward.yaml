# Moves messages from one HazelcastMQ queue to another. None is lost if Caravan is killed.
- from:
    uri: hazelcastmq:queue:primo.test?timeToLive=10000
    steps:
      - to: hazelcastmq:queue:secondo.test
