<!-- Without this a Java client probes for cloud environments. -->
<hazelcast-client xmlns="http://www.hazelcast.com/schema/client-config">
  <network>
    <cluster-members><address>127.0.0.1:5701</address></cluster-members>
    <auto-detection enabled="false"/>
  </network>
</hazelcast-client>
