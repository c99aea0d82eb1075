import jakarta.jms.*;
import jakarta.jms.Message;
import java.lang.reflect.*;
import java.util.*;
import java.util.concurrent.*;
import org.apache.activemq.*;

/**
 * Runs the public methods of a subclass, each on an object with destinations of its own, and prints
 * "NAME ok" or "NAME failed". Arguments: class, OpenWire port, STOMP port, and perhaps one method.
 */
public class Case {
  static final long PATIENCE = 30_000;
  static int port;
  static int stompPort;

  final String name = "t" + UUID.randomUUID().toString().replace("-", "");
  final Destination queue = new org.apache.activemq.command.ActiveMQQueue(name);
  final Topic topic = new org.apache.activemq.command.ActiveMQTopic(name);
  final List<AutoCloseable> open = new ArrayList<>();

  public static void main(String[] args) throws Exception {
    port = Integer.parseInt(args[1]);
    stompPort = Integer.parseInt(args[2]);
    ExecutorService pool = Executors.newFixedThreadPool(6);
    for (Method method : Class.forName(args[0]).getDeclaredMethods()) {
      boolean wanted = args.length < 4 || args[3].equals(method.getName());
      if (wanted && Modifier.isPublic(method.getModifiers()))
        pool.execute(() -> run(method));
    }
    pool.shutdown();
    pool.awaitTermination(150, TimeUnit.SECONDS);
    System.exit(0);
  }

  static void run(Method method) {
    try {
      Case test = (Case) method.getDeclaringClass().getConstructor().newInstance();
      method.invoke(test);
      for (AutoCloseable resource : test.open) resource.close();
      System.out.println(method.getName() + " ok");
    } catch (Throwable failure) {
      System.out.println(method.getName() + " failed");
      (failure.getCause() != null ? failure.getCause() : failure).printStackTrace();
    }
  }

  static String url(String options) {
    return "tcp://127.0.0.1:" + port + (options.isEmpty() ? "" : "?" + options);
  }

  <T extends Connection> T started(T connection) throws JMSException {
    open.add(connection);
    connection.start();
    return connection;
  }

  Connection connect(String options) throws JMSException {
    return started(new ActiveMQConnectionFactory(url(options)).createConnection());
  }

  Session session() throws JMSException {
    return session("", Session.AUTO_ACKNOWLEDGE);
  }

  Session session(String options, int mode) throws JMSException {
    return connect(options).createSession(mode == Session.SESSION_TRANSACTED, mode);
  }

  static void send(Session session, Destination to, String... texts) throws JMSException {
    MessageProducer producer = session.createProducer(to);
    for (String text : texts) producer.send(session.createTextMessage(text));
    producer.close();
  }

  static Message next(MessageConsumer consumer) throws JMSException {
    return Objects.requireNonNull(consumer.receive(PATIENCE), "no message came");
  }

  static String text(Message message) throws JMSException {
    return ((TextMessage) message).getText();
  }

  /** Returns the last. */
  static Message expect(MessageConsumer consumer, String... texts) throws JMSException {
    Message message = null;
    for (String text : texts) same(text, text(message = next(consumer)));
    return message;
  }

  /** The queue holds these and no more, since a marker sent now comes right after them. */
  void expectOnly(Destination from, String... texts) throws JMSException {
    Session session = session();
    send(session, from, "marker");
    try (MessageConsumer consumer = session.createConsumer(from)) {
      expect(consumer, texts);
      expect(consumer, "marker");
    }
  }

  static void same(Object expected, Object actual) {
    if (!Objects.deepEquals(expected, actual))
      throw new AssertionError("expected " + expected + ", but got " + actual);
  }

  static <T extends Exception> T refused(Class<T> kind, AutoCloseable action) {
    try {
      action.close();
    } catch (Exception refusal) {
      if (kind.isInstance(refusal))
        return kind.cast(refusal);
      throw new AssertionError("expected " + kind, refusal);
    }
    throw new AssertionError("expected " + kind);
  }
}
