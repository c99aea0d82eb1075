import jakarta.jms.*;
import java.util.*;
import java.util.concurrent.*;
import org.apache.activemq.ActiveMQConnectionFactory;

/**
 * Reads lines of "PORT PRODUCERS MODE MILLISECONDS", and answers each with the number of persistent
 * 1 KiB messages that were sent, received and checked, and the seconds that it took.
 */
public class Load {
  static final int BATCH = 100;
  static final byte[] BODY = new byte[1024];
  static final ExecutorService THREADS = Executors.newCachedThreadPool();

  public static void main(String[] args) throws Exception {
    new Random(1).nextBytes(BODY);
    try {
      for (Scanner in = new Scanner(System.in); in.hasNext();)
        System.out.println(run(in.nextInt(), in.nextInt(), in.next(), in.nextInt()));
    } finally {
      THREADS.shutdownNow();
    }
  }

  static String run(int port, int producers, String mode, int milliseconds) throws Exception {
    ActiveMQConnectionFactory factory = new ActiveMQConnectionFactory("tcp://127.0.0.1:" + port);
    factory.setUseAsyncSend(mode.equals("async"));
    factory.setProducerWindowSize(1 << 20);
    Destination queue = new org.apache.activemq.command.ActiveMQQueue("load" + System.nanoTime());
    List<Connection> connections = new ArrayList<>();
    for (int i = 0; i < producers; i++) connections.add(factory.createConnection());
    try (Connection receiving = factory.createConnection()) {
      receiving.start();
      Session session = receiving.createSession(false, Session.CLIENT_ACKNOWLEDGE);
      MessageConsumer consumer = session.createConsumer(queue);
      long start = System.nanoTime();
      long end = start + milliseconds * 1_000_000L;
      List<Future<Integer>> sending = new ArrayList<>();
      for (Connection connection : connections) {
        int number = sending.size();
        sending.add(THREADS.submit(() -> send(connection, queue, number, mode, end)));
      }
      int[] received = receive(consumer, producers);
      for (int i = 0; i < producers; i++)
        if (sending.get(i).get() != received[i])
          throw new AssertionError("a message is missing");
      return Arrays.stream(received).sum() + " " + (System.nanoTime() - start) / 1e9;
    }
  }

  static int send(Connection connection, Destination queue, int number, String mode, long end)
      throws JMSException {
    try (connection) {
      boolean transacted = mode.equals("transacted");
      Session session = connection.createSession(transacted, Session.AUTO_ACKNOWLEDGE);
      MessageProducer producer = session.createProducer(queue);
      for (int count = 1;; count++) {
        boolean isLast = System.nanoTime() > end;
        BytesMessage message = session.createBytesMessage();
        message.writeInt(number);
        message.writeInt(isLast ? -count : count);
        message.writeBytes(BODY, 8, BODY.length - 8);
        producer.send(message);
        if (transacted && (isLast || count % BATCH == 0))
          session.commit();
        if (isLast)
          return count;
      }
    }
  }

  static int[] receive(MessageConsumer consumer, int producers) throws JMSException {
    int[] counts = new int[producers];
    byte[] rest = new byte[BODY.length - 8];
    for (int total = 1; producers > 0; total++) {
      BytesMessage message = (BytesMessage) Objects.requireNonNull(consumer.receive(60_000));
      int expected = ++counts[message.readInt()];
      int count = message.readInt();
      message.readBytes(rest);
      if (Math.abs(count) != expected || !Arrays.equals(rest, 0, rest.length, BODY, 8, BODY.length))
        throw new AssertionError("a message is wrong or out of order");
      if (count < 0)
        producers--;
      if (producers == 0 || total % BATCH == 0)
        message.acknowledge();
    }
    return counts;
  }
}
