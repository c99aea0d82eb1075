import java.util.List;
import org.elasticsearch.common.settings.Settings;
import org.elasticsearch.env.Environment;
import org.elasticsearch.node.Node;
import org.elasticsearch.transport.Netty4Plugin;

/** Arguments: settings, each as NAME=VALUE. */
public class ElasticsearchNode extends Node {
  ElasticsearchNode(Settings settings) {
    super(new Environment(settings, null), List.of(Netty4Plugin.class), true);
  }

  public static void main(String[] args) throws Exception {
    Settings.Builder settings = Settings.builder();
    for (String arg : args) settings.put(arg.split("=", 2)[0], arg.split("=", 2)[1]);
    new ElasticsearchNode(settings.build()).start();
    Thread.currentThread().join();
  }
}
