import com.hazelcast.client.HazelcastClient;
import com.hazelcast.collection.IQueue;
import com.hazelcast.core.HazelcastInstance;
import java.util.Scanner;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Request and reply over two queues on the official client. Each input line is a count to run. */
public class Requests {
  static final int CALLERS = 64;
  static final int TAKERS = 8;

  public static void main(String[] arguments) throws Exception {
    HazelcastInstance client = HazelcastClient.newHazelcastClient();
    IQueue<String> requests = client.getQueue("java.requests");
    IQueue<String> replies = client.getQueue("java.replies");
    var waiting = new ConcurrentHashMap<String, CompletableFuture<String>>();
    var threads = Executors.newCachedThreadPool();
    for (int i = 0; i < TAKERS; i++) {
      threads.submit(() -> {
        while (true) replies.put("re " + requests.take());
      });
      threads.submit(() -> {
        while (true) {
          String reply = replies.take();
          waiting.remove(reply.substring(3)).complete(reply);
        }
      });
    }
    for (Scanner input = new Scanner(System.in); input.hasNextInt(); ) {
      var left = new AtomicInteger(input.nextInt());
      Callable<Void> caller = () -> {
        for (int number; (number = left.getAndDecrement()) > 0; ) {
          String request = number + " " + arguments[0];
          var reply = new CompletableFuture<String>();
          waiting.put(request, reply);
          requests.put(request);
          if (!reply.get().equals("re " + request)) throw new IllegalStateException(request);
        }
        return null;
      };
      for (var done : threads.invokeAll(Stream.generate(() -> caller).limit(CALLERS).toList())) done.get();
      System.out.println("done");
    }
    System.exit(0);
  }
}
