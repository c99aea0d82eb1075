import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.support.DefaultComponent;
import org.apache.camel.support.ProcessorEndpoint;

/**
 * The fastest way to write lines from Camel: a hand-written endpoint with one buffer. Camel's file
 * endpoint opens the file for every message, and its aggregator costs more than this does.
 */
public final class BatchedLines extends DefaultComponent implements Processor {
  private OutputStream out;

  @Override
  protected Endpoint createEndpoint(String uri, String path, Map<String, Object> options)
      throws IOException {
    out = new BufferedOutputStream(new FileOutputStream(path), 1 << 18);
    return new ProcessorEndpoint(uri, this, this);
  }

  @Override
  public void process(Exchange exchange) throws IOException {
    out.write(exchange.getMessage().getBody(byte[].class));
    out.write('\n');
  }

  @Override
  protected void doStop() throws IOException {
    out.close();
  }
}
