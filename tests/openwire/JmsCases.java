import static jakarta.jms.Session.*;
import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.jms.*;
import jakarta.jms.Message;
import java.io.*;
import java.net.Socket;
import java.util.*;
import java.util.concurrent.*;
import javax.transaction.xa.*;
import org.apache.activemq.*;
import org.apache.activemq.command.XATransactionId;

/** What both ActiveMQ and Caravan must do. */
public class JmsCases extends Case {
  static final String ODD = "é\0€😀";
  static final String QUICK_REDELIVERY =
      "jms.redeliveryPolicy.initialRedeliveryDelay=0&jms.redeliveryPolicy.redeliveryDelay=0";

  public void everyBodyArrivesPlainAndCompressed() throws Exception {
    for (String options : List.of("", "jms.useCompression=true")) {
      Session session = session(options, AUTO_ACKNOWLEDGE);
      BytesMessage bytes = session.createBytesMessage();
      bytes.writeBytes(new byte[] {0, -1, 2});
      MapMessage map = session.createMapMessage();
      map.setChar("c", '€');
      StreamMessage stream = session.createStreamMessage();
      stream.writeShort((short) 7);
      MessageProducer producer = session.createProducer(queue);
      Message object = session.createObjectMessage(ODD);
      for (Message m : List.of(bytes, map, stream, object, session.createMessage()))
        producer.send(m);
      String[] texts = {ODD, "", null, "\ud83d alone", ODD.repeat(20_000)};
      send(session, queue, texts);

      MessageConsumer consumer = session.createConsumer(queue);
      BytesMessage gotBytes = (BytesMessage) next(consumer);
      byte[] content = new byte[(int) gotBytes.getBodyLength()];
      gotBytes.readBytes(content);
      same(new byte[] {0, -1, 2}, content);
      same('€', ((MapMessage) next(consumer)).getChar("c"));
      same((short) 7, ((StreamMessage) next(consumer)).readObject());
      same(ODD, ((ObjectMessage) next(consumer)).getObject());
      same("ActiveMQMessage", next(consumer).getClass().getSimpleName());
      expect(consumer, texts);
      consumer.close();
    }
  }

  public void headersAndPropertiesKeepTheirTypes() throws Exception {
    Session session = session();
    Object[] values = {true, (byte) -1, (short) 2, 3, 4L, 5.5f, 6.5, '€', "é€", "x".repeat(70_000),
        Map.of("k", (short) 1), List.of(1L, 2f)};
    Message sent = session.createMessage();
    for (int i = 0; i < values.length; i++) sent.setObjectProperty("p" + i, values[i]);
    sent.setJMSCorrelationID(ODD);
    sent.setJMSType("kind");
    sent.setJMSReplyTo(topic);
    sent.setStringProperty("JMSXGroupID", "g");
    session.createProducer(queue).send(sent, DeliveryMode.NON_PERSISTENT, 7, 600_000);
    Message got = next(session.createConsumer(queue));
    for (int i = 0; i < values.length; i++)
      same(values[i].toString(), got.getObjectProperty("p" + i).toString());
    for (int i = 0; i < 11; i++) same(values[i], got.getObjectProperty("p" + i));
    same(headers(sent), headers(got));
  }

  static List<Object> headers(Message m) throws JMSException {
    return List.of(m.getJMSMessageID(), m.getJMSCorrelationID(), m.getJMSType(), m.getJMSReplyTo(),
        m.getJMSDestination(), m.getJMSPriority(), m.getJMSDeliveryMode(), m.getJMSExpiration(),
        m.getJMSTimestamp(), m.getStringProperty("JMSXGroupID"));
  }

  public void everyAckModeGoesOnPastThePrefetch() throws Exception {
    String[] texts =
        java.util.stream.IntStream.range(0, 40).mapToObj(i -> "m" + i).toArray(String[] ::new);
    for (int mode :
        new int[] {SESSION_TRANSACTED, AUTO_ACKNOWLEDGE, CLIENT_ACKNOWLEDGE, DUPS_OK_ACKNOWLEDGE}) {
      send(session(), queue, texts);
      Session session = session("jms.prefetchPolicy.all=4", mode);
      expect(session.createConsumer(queue), texts).acknowledge();
      if (mode == SESSION_TRANSACTED)
        session.commit();
      session.close();
      expectOnly(queue);
    }
  }

  public void anIndividualAckConsumesOneMessage() throws Exception {
    send(session(), queue, "a", "b", "c");
    Session session = session("", ActiveMQSession.INDIVIDUAL_ACKNOWLEDGE);
    expect(session.createConsumer(queue), "a", "b").acknowledge();
    session.close();
    expectOnly(queue, "a", "c");
  }

  public void onlyWhatTheProgramSawIsMarkedRedelivered() throws Exception {
    send(session(), queue, "seen", "prefetched");
    Session session = session("", CLIENT_ACKNOWLEDGE);
    expect(session.createConsumer(queue), "seen");
    session.close();
    MessageConsumer again = session().createConsumer(queue);
    same(2, expect(again, "seen").getIntProperty("JMSXDeliveryCount"));
    same(false, expect(again, "prefetched").getJMSRedelivered());
  }

  public void aPullEndsWithAMessageOrWithNone() throws Exception {
    Session session = session("jms.prefetchPolicy.all=0", AUTO_ACKNOWLEDGE);
    MessageConsumer first = session.createConsumer(queue);
    same(null, first.receiveNoWait());
    same(null, first.receive(50));
    send(session, queue, "a", "b");
    expect(session.createConsumer(queue), "a");
    same("b", text(first.receive()));
  }

  public void aProducerWindowReopens() throws Exception {
    Session session =
        session("jms.useAsyncSend=true&jms.producerWindowSize=4000", AUTO_ACKNOWLEDGE);
    String[] texts = Collections.nCopies(200, ODD.repeat(100)).toArray(String[] ::new);
    send(session, queue, texts);
    expect(session.createConsumer(queue), texts);
  }

  public void aRollbackUndoesSendsAndReplaysReceipts() throws Exception {
    send(session(), queue, "in");
    Session session = session(QUICK_REDELIVERY, SESSION_TRANSACTED);
    MessageConsumer consumer = session.createConsumer(queue);
    expect(consumer, "in");
    send(session, queue, "undone");
    session.rollback();
    same(true, expect(consumer, "in").getJMSRedelivered());
    send(session, queue, "done");
    session.commit();
    session.close();
    expectOnly(queue, "done");
  }

  public void aPoisonMessageBecomesADeadLetter() throws Exception {
    send(session(), queue, "poison");
    Session session = session(QUICK_REDELIVERY, SESSION_TRANSACTED);
    MessageConsumer consumer = session.createConsumer(queue);
    String id = null;
    for (int i = 0; i < 7; i++, session.rollback())
      id = expect(consumer, "poison").getJMSMessageID();
    Message letter = deadLetter(id);
    same(queue, ((org.apache.activemq.command.Message) letter).getOriginalDestination());
    same(true, letter.getStringProperty("dlqDeliveryFailureCause").contains("exceeds redelivery"));
  }

  public void aMessageThatExpiresInThePrefetchBecomesADeadLetter() throws Exception {
    Session session = session();
    MessageConsumer consumer = session.createConsumer(queue);
    Message brief = session.createTextMessage("brief");
    session.createProducer(queue).send(brief, DeliveryMode.PERSISTENT, 4, 200);
    send(session, queue, "lasting");
    Thread.sleep(300);
    expect(consumer, "lasting");
    same("brief", text(deadLetter(brief.getJMSMessageID())));
  }

  Message deadLetter(String id) throws JMSException {
    Session session = session();
    return next(
        session.createConsumer(session.createQueue("ActiveMQ.DLQ"), "JMSMessageID='" + id + "'"));
  }

  public void aBrowserSelectsAndLeavesTheMessages() throws Exception {
    Session session = session("jms.prefetchPolicy.all=2", AUTO_ACKNOWLEDGE);
    jakarta.jms.Queue browsed = (jakarta.jms.Queue) queue;
    same(false, session.createBrowser(browsed).getEnumeration().hasMoreElements());
    for (int i = 0; i < 6; i++) {
      Message message = session.createTextMessage("m" + i);
      message.setIntProperty("n", i);
      session.createProducer(queue).send(message);
    }
    Enumeration<?> seen = session.createBrowser(browsed, "n > 1").getEnumeration();
    same(4, Collections.list(seen).size());
    expect(session.createConsumer(queue, "n BETWEEN 4 AND 9"), "m4", "m5");
  }

  public void aDurableSubscriptionKeepsMessagesUntilItIsRemoved() throws Exception {
    Session session = session("jms.clientID=" + name, AUTO_ACKNOWLEDGE);
    refused(InvalidClientIDException.class,
        ()
            -> new ActiveMQConnectionFactory(url("jms.clientID=" + name))
                .createConnection()
                .start());
    session.createDurableSubscriber(topic, "d").close();
    send(session, topic, "kept");
    MessageConsumer subscriber = session.createDurableSubscriber(topic, "d");
    expect(subscriber, "kept");
    refused(JMSException.class, () -> session.unsubscribe("d"));
    subscriber.close();
    session.unsubscribe("d");
    refused(InvalidDestinationException.class, () -> session.unsubscribe("d"));
  }

  public void noLocalSkipsTheConnectionsOwnMessages() throws Exception {
    Session session = session();
    MessageConsumer consumer = session.createConsumer(topic, null, true);
    send(session, topic, "own");
    send(session(), topic, "other");
    expect(consumer, "other");
  }

  public void aTemporaryQueueLastsUntilItIsDeleted() throws Exception {
    Session session = session();
    // Without advisories it is the broker that decides, and not the client.
    Session other = session("jms.watchTopicAdvisories=false", AUTO_ACKNOWLEDGE);
    TemporaryQueue replies = session.createTemporaryQueue();
    try (MessageConsumer consumer = session.createConsumer(replies)) {
      send(other, replies, "reply");
      expect(consumer, "reply");
    }
    replies.delete();
    refused(JMSException.class, () -> send(other, replies, "late"));
  }

  public void textCrossesToAndFromStomp() throws Exception {
    Session session = session();
    MessageConsumer consumer = session.createConsumer(queue);
    try (Socket socket = new Socket("127.0.0.1", stompPort)) {
      socket.setSoTimeout((int) PATIENCE);
      String frames = "CONNECT\n\n\0SUBSCRIBE\ndestination:/queue/%s.back\n\n\0SEND\ndestination:/"
                      + "queue/%1$s\nk:€\n\né😀\0";
      socket.getOutputStream().write(frames.formatted(name).getBytes(UTF_8));
      same("€", expect(consumer, "é😀").getStringProperty("k"));
      send(session, session.createQueue(name + ".back"), "😀é");
      Scanner input = new Scanner(socket.getInputStream(), UTF_8).useDelimiter("\0");
      input.next();
      same(true, input.next().endsWith("\n\n😀é"));
    }
  }

  public void anIdleConnectionIsKeptAlive() throws Exception {
    Session session = session(
        "wireFormat.maxInactivityDuration=3000&wireFormat.maxInactivityDurationInitalDelay=100",
        AUTO_ACKNOWLEDGE);
    Thread.sleep(6500); // Two checks by each side.
    send(session, queue, "still here");
  }

  Xid xid(String branch) {
    XATransactionId xid = new XATransactionId();
    xid.setGlobalTransactionId(name.getBytes(UTF_8));
    xid.setBranchQualifier(branch.getBytes(UTF_8));
    return xid;
  }

  XASession xaSession() throws JMSException {
    return started(new ActiveMQXAConnectionFactory(url(QUICK_REDELIVERY)).createXAConnection())
        .createXASession();
  }

  /** Takes "in" and sends the branch's name. */
  Xid prepare(XASession session, MessageConsumer consumer, String branch) throws Exception {
    Xid xid = xid(branch);
    session.getXAResource().start(xid, XAResource.TMNOFLAGS);
    expect(consumer, "in");
    send(session, queue, branch);
    session.getXAResource().end(xid, XAResource.TMSUCCESS);
    same(XAResource.XA_OK, session.getXAResource().prepare(xid));
    return xid;
  }

  public void aPreparedTransactionIsResolvedFromAnyConnection() throws Exception {
    send(session(), queue, "in");
    XASession session = xaSession();
    MessageConsumer consumer = session.createConsumer(queue);
    session.getXAResource().rollback(prepare(session, consumer, "undone"));
    Xid xid = prepare(session, consumer, "done");
    open.remove(open.size() - 1).close();
    XAResource other = xaSession().getXAResource();
    same(true, List.of(other.recover(XAResource.TMSTARTRSCAN)).contains(xid));
    other.commit(xid, false);
    same(XAException.XAER_NOTA,
        refused(XAException.class, () -> other.commit(xid, false)).errorCode);
    expectOnly(queue, "done");
  }

  /** The answer to a send is lost, and the message is consumed before it comes again. */
  void resend(AutoCloseable meanwhile) throws Exception {
    Relay relay = new Relay(port);
    Connection connection = started(new ActiveMQConnectionFactory(relay.url()).createConnection());
    open.add(relay);
    Session session = connection.createSession(false, AUTO_ACKNOWLEDGE);
    MessageProducer producer = session.createProducer(queue);
    MessageConsumer later = session.createConsumer(topic);
    relay.mute();
    Future<?> sent = Executors.newSingleThreadExecutor().submit(() -> {
      producer.send(session.createTextMessage("once"));
      return null;
    });
    expect(session().createConsumer(queue), "once");
    open.remove(open.size() - 1).close();
    meanwhile.close();
    relay.cut();
    sent.get(PATIENCE, TimeUnit.MILLISECONDS);
    producer.send(session.createTextMessage("next"));
    expectOnly(queue, "next");
    send(session, topic, "still subscribed");
    expect(later, "still subscribed");
  }

  public void aResentMessageIsStoredOnce() throws Exception {
    resend(() -> {});
  }
}
