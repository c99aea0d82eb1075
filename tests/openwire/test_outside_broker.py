"""Routes that reach another broker through brokerURL."""

import json
import subprocess
import uuid

import pytest

from harness.broker import start_broker
from harness.jms import openwire_port
from harness.paths import ROOT
from harness.stomp_client import Client
from harness.waiting import free_port, wait_until
from tests.openwire.jms_cases import run_case

ARTEMIS_PORT = 61626


@pytest.fixture(params=["activemq", "artemis", "caravan"])
def outside(request, service, caravan):
    """Its OpenWire and STOMP ports."""
    if request.param == "activemq":
        service("activemq")
        return 61616, 61613
    if request.param == "artemis":
        service("artemis")
        return ARTEMIS_PORT, ARTEMIS_PORT
    process, stomp_port = start_broker(caravan, "--listen", "tcp://127.0.0.1:0")
    return openwire_port(process), stomp_port


@pytest.fixture
def name():
    return f"q{uuid.uuid4().hex}"


def run_routes(caravan, routes, *arguments, file="routes.yaml"):
    text = routes if isinstance(routes, str) else json.dumps(routes)
    return caravan.start("run", caravan.write(file, text), "--data-dir", "own", *arguments)


def route(source, *steps):
    return {"from": {"uri": source, "steps": list(steps)}}


def test_the_example_drains_queues_with_their_headers_and_java_types(caravan, outside, name):
    example = (ROOT / "examples/drain/drain.yaml").read_text()
    # On Artemis a wildcard is a queue of its own, which gets copies.
    queues = f"{name}.a" if outside[0] == ARTEMIS_PORT else f"{name}.>"
    properties = f"--property=old=tcp://127.0.0.1:{outside[0]}", f"--property=queues={queues}"
    process = run_routes(caravan, example, *properties, "--listen", "tcp://127.0.0.1:0")
    run_case("routes", outside[0], other=openwire_port(process), queue=f"{name}.a")
    assert process.stop() == 0
    with Client(outside[1]) as client:
        client.send(f"/queue/{name}.a", "marker")
        client.subscribe(f"/queue/{name}.a")
        assert client.bodies(1) == ["marker"]


def test_beans_name_the_broker_and_a_dead_host_is_passed_over(caravan, outside, name):
    url = f"failover:(tcp://127.0.0.1:{free_port()},tcp://127.0.0.1:{outside[0]})?randomize=false"
    routes = f"""<beans>
      <bean id="old" class="org.apache.camel.component.activemq.ActiveMQComponent">
        <property name="connectionFactory">
          <bean class="org.apache.activemq.pool.PooledConnectionFactory">
            <property name="maxConnections" value="8"/>
            <property name="connectionFactory" ref="plain"/>
          </bean>
        </property>
      </bean>
      <bean id="plain" class="org.apache.activemq.ActiveMQConnectionFactory">
        <property name="brokerURL" value="{url}&amp;jms.redeliveryPolicy.maximumRedeliveries=0"/>
      </bean>
      <camelContext>
        <route>
          <from uri="old:{name}.in"/>
          <filter><simple>${{body}} == 'bad'</simple>
            <throwException exceptionType="java.lang.IllegalStateException" message="no"/>
          </filter>
          <to uri="old:{name}.ask?exchangePattern=InOut"/>
          <to uri="old:{name}.out?exchangePattern=InOnly"/>
        </route>
        <route>
          <from uri="old:{name}.ask"/>
          <setBody><simple>Hello ${{body}}</simple></setBody>
        </route>
      </camelContext>
    </beans>"""
    run_routes(caravan, routes, file="routes.xml")
    with Client(outside[1]) as client:
        for body in ["bad", *map(str, range(30))]:
            client.send(f"/queue/{name}.in", body, persistent="true", batch=name)
        client.subscribe(f"/queue/{name}.out")
        assert client.bodies(30) == [f"Hello {number}" for number in range(30)]
        client.subscribe("/queue/ActiveMQ.DLQ", selector=f"batch = '{name}'")
        assert client.bodies(1) == ["bad"]


def test_a_route_moves_each_message_once_though_its_broker_is_killed(caravan, port):
    bodies = [str(number) for number in range(3000)]
    caravan.run("queue", "send", "in", "--lines", stdin="\n".join(bodies))
    listen = "--listen", f"tcp://127.0.0.1:{port}"
    url = f"?brokerURL=tcp://127.0.0.1:{port}"
    steps = {"to": "stream:out"}, {"to": f"jms:out{url}"}
    process = run_routes(caravan, [route(f"jms:in{url}", *steps)])
    process.wait_for_log("trying again")
    broker, _ = start_broker(caravan, *listen)
    process.wait_for_output("^20$")
    broker.kill()
    _, stomp_port = start_broker(caravan, *listen)

    def counts():
        listed = caravan.run("queue", "list", "--json").stdout
        return [json.loads(line)["messages"] for line in listed.splitlines()]

    wait_until(lambda: counts()[0] == 0, "the queue to empty", 60)
    assert counts() == [0, len(bodies)]
    with Client(stomp_port) as client:
        client.subscribe("/queue/out")
        assert sorted(client.bodies(len(bodies))) == sorted(bodies)


def test_a_tls_broker_is_reached_only_if_it_is_trusted(caravan, port):
    command = (
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
        " -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(command.split(), cwd=caravan.folder, check=True, capture_output=True)
    caravan.run("queue", "send", "in", stdin="secret")
    tls = "--tls-certificate", "cert.pem", "--tls-key", "key.pem"
    start_broker(caravan, "--listen", f"ssl://127.0.0.1:{port}", *tls)
    source = f"jms:in?brokerURL=ssl://127.0.0.1:{port}"
    stranger = run_routes(caravan, [route(source, {"to": "stream:out"})])
    stranger.wait_for_log("certificate")
    stranger.kill()
    trusting = route(f"{source}&trustedCertificates=cert.pem", {"to": "stream:out"})
    run_routes(caravan, [trusting]).wait_for_output("^secret$")


def test_a_map_message_is_a_map_in_a_route(caravan):
    steps = [
        {"setBody": {"simple": '{"got": ${body[n]}, "price": 1.5}'}},
        {"unmarshal": {"json": {}}},
    ]
    routes = [route("jms:maps?brokerURL=vm://localhost", *steps)]
    run_case("maps", openwire_port(run_routes(caravan, routes, "--listen", "tcp://127.0.0.1:0")))


def test_a_wrong_password_stops_the_start_and_is_not_shown(caravan):
    caravan.write("users", f"ann {caravan.run('password', stdin='right').stdout.strip()} all=>")
    broker, _ = start_broker(caravan, "--listen", "tcp://127.0.0.1:0", "--users", "users")
    source = f"jms:a?brokerURL=tcp://127.0.0.1:{openwire_port(broker)}&username=ann"
    process = run_routes(caravan, [route(f"{source}&password=hunter2", {"log": "x"})])
    assert process.wait() != 0
    assert "password is wrong" in process.stderr
    assert "hunter2" not in process.stderr


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("amqp://127.0.0.1", "must be tcp://HOST:PORT"),
        ("tcp://127.0.0.1?jms.pasword=hunter2", "cannot take 'jms.pasword'"),
        ("failover:(tcp://127.0.0.1", "lacks a ')'"),
    ],
)
def test_a_wrong_url_is_explained(caravan, url, complaint):
    routes = [{"from": {"uri": "jms:a", "parameters": {"brokerURL": url}, "steps": [{"log": "x"}]}}]
    refused = caravan.run("check", caravan.write("routes.yaml", json.dumps(routes)), status=2)
    assert complaint in refused.stdout + refused.stderr
    assert "hunter2" not in refused.stdout + refused.stderr


def test_an_unused_factory_does_not_leave_routes_on_the_embedded_broker(caravan):
    bean = {"name": "mine", "type": "org.apache.activemq.ActiveMQConnectionFactory"}
    routes = json.dumps([{"beans": [bean]}, route("jms:a", {"log": "x"})])
    refused = caravan.run("check", caravan.write("routes.yaml", routes), status=2)
    assert "no endpoint uses it" in refused.stdout + refused.stderr
