import java.io.File;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.store.kahadb.KahaDBPersistenceAdapter;

/** Arguments: data folder, OpenWire port, STOMP port, tuned. All else is at its default. */
public class ActiveMq {
  public static void main(String[] args) throws Exception {
    KahaDBPersistenceAdapter store = new KahaDBPersistenceAdapter();
    store.setDirectory(new File(args[0], "kahadb"));
    store.setConcurrentStoreAndDispatchQueues(!Boolean.parseBoolean(args[3]));

    BrokerService broker = new BrokerService();
    broker.setDataDirectory(args[0]);
    broker.setPersistenceAdapter(store);
    broker.setUseJmx(false);
    broker.setSchedulerSupport(true);
    broker.addConnector("tcp://127.0.0.1:" + args[1]);
    broker.addConnector("stomp://127.0.0.1:" + args[2]);
    broker.start();
    broker.waitUntilStopped();
  }
}
