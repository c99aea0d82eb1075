import java.io.*;
import java.net.*;
import java.util.*;
import java.util.concurrent.CopyOnWriteArrayList;

/** Stands between a client and the broker, and can lose the broker's answers. */
class Relay implements AutoCloseable {
  final ServerSocket door = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  final List<Socket> clients = new CopyOnWriteArrayList<>();
  final Set<Socket> muted = Collections.synchronizedSet(new HashSet<>());

  Relay(int port) throws IOException {
    inBackground(() -> {
      for (;;) {
        Socket client = door.accept();
        try {
          Socket broker = new Socket(InetAddress.getLoopbackAddress(), port);
          clients.add(client);
          inBackground(() -> copy(client, broker));
          inBackground(() -> copy(broker, client));
        } catch (IOException brokerIsDown) {
          client.close();
        }
      }
    });
  }

  String url() {
    return "failover:(tcp://127.0.0.1:" + door.getLocalPort() + ")?maxReconnectDelay=100";
  }

  void mute() {
    muted.addAll(clients);
  }

  /** The broker's side stays open, as when a cable is pulled. */
  void cut() throws IOException {
    for (Socket client : muted) client.close();
  }

  private void copy(Socket from, Socket to) throws IOException {
    byte[] buffer = new byte[8192];
    try {
      for (int count; (count = from.getInputStream().read(buffer)) > 0;)
        if (!muted.contains(to))
          to.getOutputStream().write(buffer, 0, count);
    } finally {
      if (!muted.contains(from) && !muted.contains(to))
        to.close();
    }
  }

  private static void inBackground(AutoCloseable work) {
    new Thread(() -> {
      try {
        work.close();
      } catch (Exception socketClosed) {
        // That is how each of them ends.
      }
    }).start();
  }

  @Override
  public void close() throws IOException {
    door.close();
  }
}
