import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.apache.activemq.artemis.core.settings.impl.AddressSettings;

/** Arguments: data folder, port, journal buffer timeout in nanoseconds. */
public class Artemis {
  public static void main(String[] args) throws Exception {
    ConfigurationImpl configuration = new ConfigurationImpl();
    configuration.setBrokerInstance(new java.io.File(args[0]));
    configuration.setSecurityEnabled(false);
    configuration.setJMXManagementEnabled(false);
    configuration.setJournalType(JournalType.NIO);
    configuration.setJournalPoolFiles(10);
    configuration.setJournalBufferTimeout_NIO(Integer.parseInt(args[2]));
    configuration.addAddressSetting(
        "#",
        new AddressSettings()
            .setDefaultAddressRoutingType(RoutingType.ANYCAST)
            .setDeadLetterAddress(SimpleString.of("ActiveMQ.DLQ")));
    configuration.addQueueConfiguration(
        QueueConfiguration.of("ActiveMQ.DLQ").setRoutingType(RoutingType.ANYCAST));
    configuration.addAcceptorConfiguration(
        "both",
        "tcp://127.0.0.1:" + args[1] + "?protocols=STOMP,OPENWIRE;useEpoll=true"
            + ";stompConsumerWindowSize=1048576;anycastPrefix=/queue/;multicastPrefix=/topic/");
    new EmbeddedActiveMQ().setConfiguration(configuration).start();
    Thread.currentThread().join();
  }
}
