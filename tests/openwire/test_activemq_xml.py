"""`caravan broker activemq.xml`"""

import pytest

from harness.stomp_client import Client, RefusedError

CONNECTORS = """<transportConnectors>
  <transportConnector name="openwire" uri="nio://127.0.0.1:0?maximumConnections=1000"/>
  <transportConnector name="stomp" uri="stomp://127.0.0.1:0?wireFormat.maxFrameSize=2048"/>
  <transportConnector name="mqtt" uri="mqtt://127.0.0.1:0"/>
</transportConnectors>"""
USERS = """<simpleAuthenticationPlugin><users>
  <authenticationUser username="ann" password="${ann.password}" groups="shop, staff"/>
</users></simpleAuthenticationPlugin>"""


def rights(entries):
    return f"""<plugins>{USERS}<authorizationPlugin><map><authorizationMap><authorizationEntries>
      {entries}</authorizationEntries></authorizationMap></map></authorizationPlugin></plugins>"""


def write(caravan, content):
    caravan.write("conf/credentials.properties", "ann.password=s3cret\n")
    text = f"""<beans xmlns="http://www.springframework.org/schema/beans">
      <bean class="org.springframework.beans.factory.config.PropertyPlaceholderConfigurer">
        <property name="locations">
          <value>file:${{activemq.conf}}/credentials.properties</value>
        </property>
      </bean>
      <broker xmlns="http://activemq.apache.org/schema/core" brokerName="localhost">
        {CONNECTORS}{content}
      </broker>
      <import resource="jetty.xml"/>
    </beans>"""
    return caravan.write("conf/activemq.xml", text)


def test_connectors_users_limits_and_dead_letters_come_from_the_file(caravan):
    content = rights("""
      <authorizationEntry queue="orders.>,DLQ.>" read="staff" write="shop" admin="shop"/>
      <authorizationEntry queue=">" read="admins" write="admins" admin="admins"/>""")
    content += """<destinationPolicy><policyMap><policyEntries>
      <policyEntry queue=">" producerFlowControl="false"><deadLetterStrategy>
        <individualDeadLetterStrategy queuePrefix="DLQ." processNonPersistent="true"/>
      </deadLetterStrategy></policyEntry></policyEntries></policyMap></destinationPolicy>
      <systemUsage><systemUsage>
        <storeUsage><storeUsage limit="100 gb"/></storeUsage>
      </systemUsage></systemUsage>"""
    broker = caravan.start("broker", write(caravan, content))
    port = int(broker.wait_for_log(r"listening on stomp\S*:(\d+)")[1])
    for listed in ["listening on tcp", "not speak mqtt", "producerFlowControl has no effect"]:
        assert listed in broker.stderr
    with pytest.raises(RefusedError, match="password is wrong"):
        Client(port)
    with Client(port, login="ann", passcode="s3cret") as client:
        client.send("/queue/orders.eu", "expired", expires=1)
        client.subscribe("/queue/DLQ.orders.eu")
        assert client.bodies(1) == ["expired"]
        with pytest.raises(RefusedError, match="may not read"):
            client.subscribe("/queue/other")
        with pytest.raises(RefusedError, match="2048"):
            client.send("/queue/orders.eu", "x" * 3000)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("<plugins><jaasAuthenticationPlugin/></plugins>", "jaasAuthenticationPlugin is not"),
        ("<persistenceAdapter><jdbcPersistenceAdapter/></persistenceAdapter>", "may be shared"),
        ("<networkConnectors><networkConnector/></networkConnectors>", "networkConnectors is"),
        ("<sslContext><sslContext keyStore='a.ks'/></sslContext>", "--tls-certificate"),
        (rights('<authorizationEntry queue=">" read="shop"/>'), "is not its admin"),
        (f"<plugins>{USERS.replace('ann.', 'bob.')}</plugins>", "${bob.password} has no value"),
    ],
)
def test_what_bears_on_security_or_durability_stops_the_start(caravan, content, complaint):
    assert complaint in caravan.run("broker", write(caravan, content), status=2).stderr
