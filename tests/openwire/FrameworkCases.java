import jakarta.jms.*;
import java.util.concurrent.*;
import org.apache.activemq.ActiveMQConnectionFactory;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.jms.JmsComponent;
import org.apache.camel.impl.DefaultCamelContext;
import org.springframework.jms.core.JmsTemplate;
import org.springframework.jms.listener.DefaultMessageListenerContainer;

/** Spring and Camel as clients. */
public class FrameworkCases extends Case {
  final ConnectionFactory factory = new ActiveMQConnectionFactory("failover:(" + url("") + ")");

  public void springTemplateSendsAndReceives() {
    JmsTemplate template = new JmsTemplate(factory);
    template.setReceiveTimeout(PATIENCE);
    for (String text : new String[] {"a", "b"}) template.convertAndSend(queue, text);
    same("a", template.receiveAndConvert(queue));
    same("b", template.receiveAndConvert(queue));
  }

  public void springListenerGetsAFailedMessageAgain() throws Exception {
    BlockingQueue<Object> counts = new LinkedBlockingQueue<>();
    DefaultMessageListenerContainer container = new DefaultMessageListenerContainer();
    container.setConnectionFactory(factory);
    container.setDestination(queue);
    container.setSessionTransacted(true);
    container.setMessageListener(
        (org.springframework.jms.listener.SessionAwareMessageListener<Message>) (message,
            session) -> {
          counts.add(message.getIntProperty("JMSXDeliveryCount"));
          if (!message.getJMSRedelivered())
            throw new JMSException("not yet");
        });
    container.initialize();
    container.start();
    send(session(), queue, "twice");
    for (int count : new int[] {1, 2}) same(count, counts.poll(PATIENCE, TimeUnit.MILLISECONDS));
    container.shutdown();
    expectOnly(queue);
  }

  public void camelRequestsAndReplies() throws Exception {
    DefaultCamelContext camel = new DefaultCamelContext();
    open.add(camel);
    camel.addComponent("jms", JmsComponent.jmsComponentAutoAcknowledge(factory));
    RouteBuilder.addRoutes(camel, r -> r.from("jms:" + name).transform().simple("Hello ${body}"));
    camel.start();
    for (String options : new String[] {"", "?replyTo=" + name + ".replies"})
      same("Hello Ann", camel.createProducerTemplate().requestBody("jms:" + name + options, "Ann"));
  }
}
