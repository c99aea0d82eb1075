import com.datastax.oss.driver.api.core.CqlSession;
import com.datastax.oss.driver.api.core.cql.*;
import com.datastax.oss.driver.api.core.uuid.Uuids;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Fills a change log with the last 20 hours' inserts, then scans it once for each line of input. */
public class LogScan {
  public static void main(String[] arguments) throws Exception {
    String log = arguments[1];
    try (CqlSession session =
        CqlSession.builder()
            .addContactPoint(new InetSocketAddress(arguments[0], 9042))
            .withLocalDatacenter("datacenter1")
            .build()) {
      fill(session, log, arguments[2], Integer.parseInt(arguments[3]));
      System.out.println("filled");
      PreparedStatement scan = session.prepare("SELECT * FROM " + log);
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
      while (input.readLine() != null) {
        long sum = 0;
        for (Row row : session.execute(scan.bind())) {
          for (int i = 0; i < row.size(); i++) {
            if (row.getObject(i) instanceof Long number) sum += number;
          }
        }
        System.out.println(sum);
      }
    }
  }

  static void fill(CqlSession session, String log, String metadata, int count) {
    List<ByteBuffer> streams = new ArrayList<>();
    for (Row row : session.execute("SELECT streams FROM " + metadata + ".cdc_streams_descriptions_v2"))
      streams.addAll(row.getSet(0, ByteBuffer.class));
    PreparedStatement insert =
        session.prepare(
            "INSERT INTO " + log + " (\"cdc$stream_id\", \"cdc$time\", \"cdc$batch_seq_no\","
                + " \"cdc$operation\", \"cdc$end_of_batch\", pk, n, note)"
                + " VALUES (?, ?, 0, 2, true, ?, ?, ?)");
    long span = 20 * 3_600_000L;
    long start = System.currentTimeMillis() - span - 60_000;
    int batches = count / 100;
    for (int number = 0; number < batches; number++) {
      BatchStatementBuilder batch = BatchStatement.builder(BatchType.UNLOGGED);
      for (int i = 0; i < 100; i++) {
        long n = (long) i * batches + number;
        batch.addStatement(
            insert.bind(
                streams.get(number % streams.size()),
                Uuids.startOf(start + span * n / count),
                "key" + n,
                n,
                "x".repeat(100)));
      }
      session.execute(batch.build());
    }
  }
}
