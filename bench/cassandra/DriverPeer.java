import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.DefaultConsistencyLevel;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.PreparedStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import java.net.InetSocketAddress;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;

/** The official driver, used asynchronously. Reads "insert ROWS WIDTH" or "scan", and answers. */
public class DriverPeer {
  private static final int IN_FLIGHT = 1000;
  private static final int RANGES = 32;
  private static final int PARALLEL_RANGES = 4;
  private static CqlSession session;

  public static void main(String[] arguments) {
    session =
        CqlSession.builder()
            .addContactPoint(new InetSocketAddress(arguments[0], 9042))
            .withLocalDatacenter("datacenter1")
            .withKeyspace("bench")
            .build();
    for (Scanner in = new Scanner(System.in); in.hasNext(); System.out.println("done")) {
      if (in.next().equals("insert")) {
        insert(in.nextInt(), "x".repeat(in.nextInt()));
      } else {
        scan();
      }
    }
    session.close();
  }

  private static void insert(int rows, String note) {
    PreparedStatement insert = session.prepare("INSERT INTO events (id, n, note) VALUES (?, ?, ?)");
    Semaphore room = new Semaphore(IN_FLIGHT);
    for (int i = 0; i < rows; ++i) {
      BoundStatement row = insert.bind("event-" + i, i % 1000, note);
      start(room, () -> send(row));
    }
    room.acquireUninterruptibly(IN_FLIGHT);
  }

  private static void scan() {
    PreparedStatement select =
        session.prepare("SELECT * FROM events WHERE token(id) > ? AND token(id) <= ?");
    Semaphore room = new Semaphore(PARALLEL_RANGES);
    long width = Long.MAX_VALUE / RANGES * 2;
    for (int i = 0; i < RANGES; ++i) {
      long first = Long.MIN_VALUE + i * width;
      BoundStatement range = select.bind(first, i + 1 < RANGES ? first + width : Long.MAX_VALUE);
      start(room, () -> send(range).thenCompose(DriverPeer::read));
    }
    room.acquireUninterruptibly(PARALLEL_RANGES);
  }

  private static CompletionStage<Void> read(AsyncResultSet page) {
    CompletionStage<AsyncResultSet> next = page.hasMorePages() ? page.fetchNextPage() : null;
    for (Row row : page.currentPage()) {
      String id = row.getString(0);
      String note = row.getString(2);
      if (row.getInt(1) == 777) System.out.println(id + " " + note.length());
    }
    return next == null ? CompletableFuture.completedFuture(null) : next.thenCompose(DriverPeer::read);
  }

  private static CompletionStage<AsyncResultSet> send(BoundStatement statement) {
    return session.executeAsync(statement.setConsistencyLevel(DefaultConsistencyLevel.LOCAL_QUORUM));
  }

  private static void start(Semaphore room, Supplier<CompletionStage<?>> work) {
    room.acquireUninterruptibly();
    work.get()
        .whenComplete(
            (result, failure) -> {
              if (failure != null) {
                failure.printStackTrace();
                Runtime.getRuntime().halt(1);
              }
              room.release();
            });
  }
}
