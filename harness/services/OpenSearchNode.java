import java.util.List;
import org.opensearch.common.settings.Settings;
import org.opensearch.env.Environment;
import org.opensearch.index.reindex.ReindexPlugin;
import org.opensearch.node.Node;
import org.opensearch.transport.Netty4Plugin;

/** Arguments: settings, each as NAME=VALUE. */
public class OpenSearchNode extends Node {
  OpenSearchNode(Settings settings) {
    super(new Environment(settings, null), List.of(Netty4Plugin.class, ReindexPlugin.class), true);
  }

  public static void main(String[] args) throws Exception {
    Settings.Builder settings = Settings.builder();
    for (String arg : args) settings.put(arg.split("=", 2)[0], arg.split("=", 2)[1]);
    new OpenSearchNode(settings.build()).start();
    Thread.currentThread().join();
  }
}
