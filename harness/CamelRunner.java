import com.sun.management.OperatingSystemMXBean;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.Route;
import org.apache.camel.component.seda.SedaEndpoint;
import org.apache.camel.main.Main;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.processor.WireTapProcessor;
import org.apache.camel.processor.aggregate.AggregateProcessor;
import org.apache.camel.spi.RoutePolicy;
import org.apache.camel.spi.RoutePolicyFactory;
import org.apache.camel.support.RoutePolicySupport;
import org.apache.camel.util.json.JsonObject;
import org.apache.camel.util.json.Jsoner;
import org.springframework.context.support.GenericXmlApplicationContext;

/**
 * Runs route files on Apache Camel; camel.py is its client.
 *
 * <p>A job is a JSON object. Given one as its argument, the program runs it and ends. Otherwise it
 * reads a job a line and answers each with a line, so that later jobs find the JVM warm.
 */
public final class CamelRunner {
  public static void main(String[] arguments) throws Exception {
    if (arguments.length == 1) {
      JsonObject result = run((JsonObject) Jsoner.deserialize(arguments[0]));
      System.exit(result.getLong("failed") == 0 ? 0 : 1);
    }
    BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in));
    PrintStream answers = System.out;
    for (String line; (line = jobs.readLine()) != null; ) {
      answers.println(runRedirected((JsonObject) Jsoner.deserialize(line)).toJson());
    }
    System.exit(0);
  }

  private static JsonObject runRedirected(JsonObject job) throws Exception {
    try (var in = new FileInputStream(job.getString("stdin"));
        var out = new PrintStream(job.getString("stdout"));
        var err = new PrintStream(job.getString("stderr"))) {
      System.setIn(in);
      System.setOut(out);
      System.setErr(err);
      try {
        return run(job);
      } catch (Exception error) {
        error.printStackTrace();
        return new JsonObject(Map.of("error", error.toString()));
      }
    }
  }

  private static JsonObject run(JsonObject job) throws Exception {
    Path routes = Path.of(job.getString("routes"));
    Map<String, String> properties = job.getMap("properties");
    Progress progress = new Progress(job.getLong("messages"), job.getString("route"));
    // System properties reach both placeholders and camel.* settings, with or without Spring.
    properties.forEach(System::setProperty);
    boolean spring = Files.readString(routes).contains("camel.apache.org/schema/spring");
    try (AutoCloseable camel = spring ? Spring.start(routes, progress) : start(routes, progress)) {
      return progress.await(job.getLong("timeout"));
    } finally {
      properties.keySet().forEach(System::clearProperty);
    }
  }

  private static AutoCloseable start(Path routes, Progress progress) {
    Main main = new Main();
    main.configure().withRoutesIncludePattern("file:" + routes).withShutdownTimeout(10);
    main.bind("progress", progress);
    main.start();
    return main::stop;
  }

  /** A class of its own, so that other jobs do not pay for loading Spring. */
  private static final class Spring {
    static AutoCloseable start(Path routes, Progress progress) {
      GenericXmlApplicationContext context = new GenericXmlApplicationContext();
      context.load("file:" + routes);
      context.getBeanFactory().registerSingleton("progress", progress);
      context.refresh();
      return context;
    }
  }

  /** Counts finished messages with a route policy, which costs Camel less than its events do. */
  private static final class Progress extends RoutePolicySupport implements RoutePolicyFactory {
    private static final OperatingSystemMXBean SYSTEM =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

    private final AtomicLong left;
    private final AtomicLong failed = new AtomicLong();
    private final CountDownLatch finished = new CountDownLatch(1);
    private final String countedRoute;
    private volatile CamelContext context;
    private volatile long startTime;
    private volatile long startCpu;

    Progress(long messages, String countedRoute) {
      this.left = new AtomicLong(messages);
      this.countedRoute = countedRoute;
    }

    @Override
    public RoutePolicy createRoutePolicy(CamelContext context, String id, NamedNode route) {
      this.context = context;
      return isSource((RouteDefinition) route) || id.equals(countedRoute) ? this : null;
    }

    private static boolean isSource(RouteDefinition route) {
      return !route.getEndpointUrl().matches("(direct|seda)\\b.*");
    }

    @Override
    public void onExchangeBegin(Route route, Exchange exchange) {
      if (startTime == 0) {
        startCpu = SYSTEM.getProcessCpuTime();
        startTime = System.nanoTime();
      }
    }

    @Override
    public void onExchangeDone(Route route, Exchange exchange) {
      if (exchange.isFailed()) {
        failed.incrementAndGet();
      }
      boolean counts = countedRoute == null || countedRoute.equals(route.getId());
      if (counts && left.decrementAndGet() == 0) {
        finished.countDown();
      }
    }

    JsonObject await(long timeoutSeconds) throws InterruptedException {
      long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(timeoutSeconds);
      while (!finished.await(1, TimeUnit.SECONDS) || isBusy()) {
        if (System.nanoTime() > deadline) {
          throw new IllegalStateException("timed out with " + left + " messages to go");
        }
        Thread.sleep(1);
      }
      return new JsonObject(
          Map.of(
              "seconds", (System.nanoTime() - startTime) / 1e9,
              "cpu_seconds", (SYSTEM.getProcessCpuTime() - startCpu) / 1e9,
              "failed", failed.get()));
    }

    private boolean isBusy() {
      return context.getInflightRepository().size() > 0
          || context.getEndpoints().stream()
              .anyMatch(e -> e instanceof SedaEndpoint seda && seda.getCurrentQueueSize() > 0)
          || context.getRoutes().stream()
              .flatMap(route -> route.filter("*").stream())
              .anyMatch(Progress::isHandingOver);
    }

    /** A message on its way to another thread is not yet counted as in flight. */
    private static boolean isHandingOver(Processor step) {
      return step instanceof AggregateProcessor groups
              && groups.getInProgressCompleteExchanges() > 0
          || step instanceof WireTapProcessor tap && tap.getPendingExchangesSize() > 0;
    }
  }
}
