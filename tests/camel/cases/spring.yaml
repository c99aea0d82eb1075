a context with routes:
  spring: |
    <camelContext id="shop" xmlns="http://camel.apache.org/schema/spring">
      <route id="print"><from uri="direct:print"/><to uri="stream:out"/></route>
      <route>
        <from uri="timer:start?repeatCount=1&amp;delay=0"/>
        <setBody><simple>hello from ${camelId}</simple></setBody>
        <to uri="direct:print"/>
      </route>
    </camelContext>
a namespace prefix:
  spring: |
    <c:camelContext xmlns:c="http://camel.apache.org/schema/spring">
      <c:route>
        <c:from uri="timer:start?repeatCount=1&amp;delay=0"/>
        <c:setBody><c:constant>prefixed</c:constant></c:setBody>
        <c:to uri="stream:out"/>
      </c:route>
    </c:camelContext>
placeholders from a file, and a named endpoint:
  files: {app.properties: "# A comment.\nwho = Ann\ngreeting: hello {{who}}\n"}
  spring: |
    <camelContext xmlns="http://camel.apache.org/schema/spring">
      <propertyPlaceholder id="properties" location="file:DIR/app.properties"/>
      <endpoint id="screen" uri="stream:out"/>
      <route>
        <from uri="timer:start?repeatCount=1&amp;delay=0"/>
        <setBody><constant>{{greeting}}</constant></setBody>
        <to uri="ref:screen"/>
      </route>
    </camelContext>
a bean as an aggregation strategy:
  spring: |
    <bean id="list" class="org.apache.camel.processor.aggregate.GroupedBodyAggregationStrategy"/>
    <camelContext xmlns="http://camel.apache.org/schema/spring">
      <route>
        <from uri="timer:start?repeatCount=1&amp;delay=0"/>
        <setBody><constant>a,b,end</constant></setBody>
        <split>
          <tokenize token=","/>
          <aggregate aggregationStrategy="list" eagerCheckCompletion="true">
            <correlationExpression><constant>all</constant></correlationExpression>
            <completionPredicate><simple>${body} == 'end'</simple></completionPredicate>
            <marshal><json/></marshal>
            <to uri="stream:out"/>
          </aggregate>
        </split>
      </route>
    </camelContext>
an exception as a bean, and a handler for all routes:
  spring: |
    <bean id="broke" class="java.lang.IllegalArgumentException">
      <constructor-arg index="0" value="it broke"/>
    </bean>
    <camelContext xmlns="http://camel.apache.org/schema/spring">
      <onException>
        <exception>java.lang.RuntimeException</exception>
        <continued><constant>true</constant></continued>
        <setBody><simple>${exception.message}</simple></setBody>
      </onException>
      <route>
        <from uri="timer:start?repeatCount=1&amp;delay=0"/>
        <throwException ref="broke"/>
        <to uri="stream:out"/>
      </route>
    </camelContext>
a dead letter channel by reference:
  spring: |
    <camelContext errorHandlerRef="dead" xmlns="http://camel.apache.org/schema/spring">
      <errorHandler id="dead" type="DeadLetterChannel" deadLetterUri="direct:dead">
        <redeliveryPolicy maximumRedeliveries="2" redeliveryDelay="1"/>
      </errorHandler>
      <route>
        <from uri="direct:dead"/>
        <setBody><simple>dead: ${exception.message}</simple></setBody>
        <to uri="stream:out"/>
      </route>
      <route>
        <from uri="timer:start?repeatCount=1&amp;delay=0"/>
        <throwException exceptionType="java.io.IOException" message="it broke"/>
      </route>
    </camelContext>
named formats:
  spring: |
    <camelContext xmlns="http://camel.apache.org/schema/spring">
      <dataFormats><csv id="pipes" delimiter="|"/><json id="json" library="Jackson"/></dataFormats>
      <route>
        <from uri="timer:start?repeatCount=1&amp;delay=0"/>
        <setBody><constant>a|b</constant></setBody>
        <unmarshal><custom ref="pipes"/></unmarshal>
        <marshal><custom ref="json"/></marshal>
        <to uri="stream:out"/>
      </route>
    </camelContext>
routes from a routeContext:
  spring: |
    <routeContext id="more" xmlns="http://camel.apache.org/schema/spring">
      <route>
        <from uri="timer:start?repeatCount=1&amp;delay=0"/>
        <setBody><constant>included</constant></setBody>
        <to uri="stream:out"/>
      </route>
    </routeContext>
    <camelContext xmlns="http://camel.apache.org/schema/spring">
      <routeContextRef ref="more"/>
    </camelContext>
a bean of an unknown class is refused:
  outcome: refused
  spring: |
    <bean id="mine" class="com.example.Missing"/>
    <camelContext xmlns="http://camel.apache.org/schema/spring">
      <route><from uri="direct:a"/><process ref="mine"/></route>
    </camelContext>
