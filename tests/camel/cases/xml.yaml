one route as the whole file:
  text: |
    <route id="only">
      <from uri="timer:start?repeatCount=1&amp;delay=0"/>
      <setBody><simple>hello ${routeId}</simple></setBody>
      <to uri="stream:out"/>
    </route>
entities, CDATA, comments and spaces:
  text: |
    <?xml version="1.0" encoding="UTF-8"?>
    <routes xmlns="http://camel.apache.org/schema/xml-io">
      <!-- A comment. -->
      <route description="Prints markup">
        <from uri="timer:start?repeatCount=1&amp;delay=0"/>
        <setBody><constant>
          &lt;a&gt; &#233; <![CDATA[<b & c>]]>
        </constant></setBody>
        <to uri="stream:out"/>
        <setBody><simple trim="false"> [${body}] </simple></setBody>
        <to uri="stream:out"/>
      </route>
    </routes>
headers, properties and variables:
  properties: {who: Ann}
  text: |
    <route>
      <from uri="timer:start?repeatCount=1&amp;delay=0"/>
      <setHeader name="h"><constant resultType="int">07</constant></setHeader>
      <setHeader name="gone"><constant>x</constant></setHeader>
      <setProperty name="p"><header>h</header></setProperty>
      <setVariable name="v"><exchangeProperty>p</exchangeProperty></setVariable>
      <removeHeader name="gone"/>
      <removeHeaders pattern="h*"/>
      <transform><simple>{{who}} ${variable.v} ${headers.size}</simple></transform>
      <convertBodyTo type="String"/>
      <log message="&lt;&lt;${body}>>"/>
      <to uri="stream:out"/>
    </route>
split, choice, filter and stop:
  text: |
    <route>
      <from uri="timer:start?repeatCount=1&amp;delay=0"/>
      <setBody><constant>1,5,12,99</constant></setBody>
      <split streaming="true">
        <tokenize token=","/>
        <filter><simple>${body} == 99</simple><stop/></filter>
        <choice>
          <when>
            <simple>${body} &gt; 3 &amp;&amp; ${body} &lt; 10</simple>
            <setBody><simple>medium ${body}</simple></setBody>
          </when>
          <when><simple>${body} > 3</simple><setBody><simple>big ${body}</simple></setBody></when>
          <otherwise><setBody><simple>small ${body}</simple></setBody></otherwise>
        </choice>
        <to uri="stream:out"/>
      </split>
    </route>
multicast, toD, wireTap, step and delay:
  text: |
    <routes>
      <route>
        <from uri="direct:print"/>
        <to uri="stream:out"/>
      </route>
      <route>
        <from uri="timer:start?repeatCount=1&amp;delay=0"/>
        <setBody><constant>tapped</constant></setBody>
        <wireTap uri="direct:print"/>
        <delay><constant>30</constant></delay>
        <multicast>
          <step id="first"><setBody><simple>${stepId}</simple></setBody><to uri="direct:print"/></step>
          <setBody><constant>print</constant></setBody>
        </multicast>
        <toD uri="direct:${body}"/>
      </route>
    </routes>
formats and jsonpath:
  text: |
    <route>
      <from uri="timer:start?repeatCount=1&amp;delay=0"/>
      <setBody><constant>id;name
    1;Ann</constant></setBody>
      <unmarshal><csv delimiter=";" useOrderedMaps="true"/></unmarshal>
      <marshal><json library="Jackson"/></marshal>
      <marshal><gzipDeflater/></marshal>
      <marshal><base64/></marshal>
      <unmarshal><base64/></unmarshal>
      <unmarshal><gzipDeflater/></unmarshal>
      <setBody><jsonpath>$[0].name</jsonpath></setBody>
      <to uri="stream:out"/>
    </route>
doTry:
  text: |
    <route>
      <from uri="timer:start?repeatCount=1&amp;delay=0"/>
      <doTry>
        <throwException exceptionType="java.io.IOException" message="it broke"/>
        <doCatch>
          <exception>java.io.IOException</exception>
          <onWhen><simple>${exception.message} == 'other'</simple></onWhen>
          <setBody><constant>wrong</constant></setBody>
        </doCatch>
        <doCatch>
          <exception>java.lang.IllegalStateException</exception>
          <exception>java.io.IOException</exception>
          <setBody><simple>caught ${exception.message}</simple></setBody>
        </doCatch>
        <doFinally><to uri="stream:out"/></doFinally>
      </doTry>
    </route>
onException inside a route:
  outcome: fails
  text: |
    <route>
      <from uri="timer:start?repeatCount=1&amp;delay=0"/>
      <onException>
        <exception>java.io.IOException</exception>
        <redeliveryPolicy maximumRedeliveries="2" redeliveryDelay="1"/>
        <setBody><simple>tried ${header.CamelRedeliveryCounter}</simple></setBody>
        <to uri="stream:out"/>
      </onException>
      <throwException exceptionType="java.io.IOException" message="it broke"/>
    </route>
a bean as an aggregation strategy:
  text: |
    <camel>
      <bean name="joined" type="org.apache.camel.processor.aggregate.StringAggregationStrategy">
        <properties><property key="delimiter" value="+"/></properties>
      </bean>
      <route>
        <from uri="timer:start?repeatCount=1&amp;delay=0"/>
        <setBody><constant>a,b,c,d</constant></setBody>
        <split>
          <simple>${body}</simple>
          <aggregate aggregationStrategy="joined" completionSize="2">
            <correlationExpression><constant>all</constant></correlationExpression>
            <to uri="stream:out"/>
          </aggregate>
        </split>
      </route>
    </camel>
an unknown element is refused:
  outcome: refused
  text: |
    <route><from uri="direct:a"/><too uri="log:a"/></route>
an unknown attribute is refused:
  outcome: refused
  text: |
    <route><from uri="direct:a"/><to uri="log:a" patern="InOut"/></route>
an unclosed element is refused:
  outcome: refused
  text: |
    <route><from uri="direct:a"/><to uri="log:a"></route>
