import static jakarta.jms.Session.*;

import jakarta.jms.*;
import jakarta.jms.Message;
import java.util.*;
import java.util.concurrent.*;
import javax.transaction.xa.*;
import org.apache.activemq.*;

/** Each of these needs a broker that the test has set up for it. */
public class CaravanCases extends JmsCases {
  static void restart() throws Exception {
    System.out.println("restart");
    new Scanner(System.in).nextLine();
  }

  public void restarts() throws Exception {
    send(session(), queue, "in");
    XASession session = xaSession();
    Xid xid = prepare(session, session.createConsumer(queue), "done");
    open.clear();
    new JmsCases().resend(CaravanCases::restart);
    expectOnly(queue);
    XAResource resource = xaSession().getXAResource();
    same(new Xid[] {xid}, resource.recover(XAResource.TMSTARTRSCAN));
    resource.commit(xid, false);
    expectOnly(queue, "done");
  }

  public void rights() throws Exception {
    ConnectionFactory factory = new ActiveMQConnectionFactory(System.getProperty("url"));
    refused(JMSSecurityException.class, () -> factory.createConnection("ann", "wrong").start());
    refused(JMSSecurityException.class, () -> factory.createConnection().start());
    Connection connection = started(factory.createConnection("ann", "s3cret"));
    Session session = connection.createSession(false, AUTO_ACKNOWLEDGE);
    Destination orders = session.createQueue("orders.eu");
    send(session, orders, "allowed");
    expect(session.createConsumer(orders), "allowed");
    refused(JMSSecurityException.class, () -> session.createConsumer(queue));
    refused(JMSSecurityException.class, () -> session.createProducer(queue));

    Session transacted = connection.createSession(true, SESSION_TRANSACTED);
    MessageProducer anywhere = transacted.createProducer(null);
    anywhere.send(orders, transacted.createMessage());
    anywhere.send(queue, transacted.createMessage());
    refused(TransactionRolledBackException.class, transacted::commit);
  }

  /** Through ActiveMQ these arrive garbled. */
  public void everyLetterSurvivesInAProperty() throws Exception {
    Session session = session();
    Message message = session.createMessage();
    message.setStringProperty("k", ODD);
    session.createProducer(queue).send(message);
    same(ODD, next(session.createConsumer(queue)).getStringProperty("k"));
  }

  /** On ActiveMQ the client now and then takes the queue for deleted. */
  public void freshConnectionsReply() throws Exception {
    Session session = session();
    for (int i = 0; i < Integer.getInteger("replies"); i++) {
      TemporaryQueue replies = session.createTemporaryQueue();
      try (MessageConsumer consumer = session.createConsumer(replies);
          Connection fresh = new ActiveMQConnectionFactory(url("")).createConnection()) {
        send(fresh.createSession(false, AUTO_ACKNOWLEDGE), replies, "reply");
        expect(consumer, "reply");
      }
      replies.delete();
    }
  }

  public void priorities() throws Exception {
    Session session = session();
    for (int priority : new int[] {1, 9, 5})
      session.createProducer(queue).send(session.createTextMessage("p" + priority), 2, priority, 0);
    expect(session.createConsumer(queue), "p9", "p5", "p1");
  }

  /** The broker holds 1 MiB. */
  public void aBlockedProducerLetsItsConnectionConsume() throws Exception {
    Connection connection = connect("");
    String[] texts = Collections.nCopies(40, "x".repeat(200_000)).toArray(String[] ::new);
    Future<?> sent = Executors.newSingleThreadExecutor().submit(() -> {
      send(connection.createSession(false, AUTO_ACKNOWLEDGE), queue, texts);
      return null;
    });
    refused(TimeoutException.class, () -> sent.get(1, TimeUnit.SECONDS));
    expect(connection.createSession(false, AUTO_ACKNOWLEDGE).createConsumer(queue), texts);
    sent.get();
  }

  /** A route moves the queue from the broker at `port` to the one at `other`. */
  public void routes() throws Exception {
    Session session = session();
    MapMessage map = session.createMapMessage();
    map.setShort("n", (short) 7);
    map.setFloatProperty("f", 1.5f);
    map.setLongProperty("l", 1);
    map.setStringProperty("JMSXGroupID", "g");
    map.setJMSCorrelationID("c");
    map.setJMSReplyTo(topic);
    MessageProducer producer =
        session.createProducer(session.createQueue(System.getProperty("queue")));
    producer.send(map, DeliveryMode.PERSISTENT, 8, 600_000);
    producer.send(session.createObjectMessage(ODD));
    producer.send(session.createTextMessage(ODD));

    port = Integer.getInteger("other");
    session = session();
    MessageConsumer consumer =
        session.createConsumer(session.createQueue(System.getProperty("queue")));
    MapMessage got = (MapMessage) next(consumer);
    same((short) 7, got.getObject("n"));
    for (String key : List.of("f", "l", "JMSXGroupID", "JMSCorrelationID", "JMSReplyTo",
             "JMSPriority", "JMSExpiration"))
      same(map.getObjectProperty(key), got.getObjectProperty(key));
    same(ODD, ((ObjectMessage) next(consumer)).getObject());
    expect(consumer, ODD);
  }

  /** A route answers with a map of its own. */
  public void maps() throws Exception {
    Session session = session();
    MapMessage request = session.createMapMessage();
    request.setInt("n", 7);
    request.setJMSReplyTo(session.createTemporaryQueue());
    session.createProducer(session.createQueue("maps")).send(request);
    MapMessage reply = (MapMessage) next(session.createConsumer(request.getJMSReplyTo()));
    same(7, reply.getInt("got"));
    same(1.5, reply.getDouble("price"));
  }
}
