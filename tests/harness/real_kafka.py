"""Apache Kafka itself, on loopback, to judge muster by.

python -m harness.real_kafka [--nodes 3] [--set KEY=VALUE] -- COMMAND...
runs the command with KAFKA_BOOTSTRAP_SERVERS set, and then removes the cluster.

python -m harness.real_kafka --tool -- org.apache.kafka.tools.TopicCommand ARGUMENTS...
runs one of Kafka's tools.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness.ports import reserved_ports
from harness.processes import Program, run
from harness.toolchains import ROOT, kafka_tool

CHECK_SETTINGS = ROOT / "conf/check.properties"
CLUSTER_ID = "bXVzdGVyLXRlc3RzLWthZg"
CONTROLLER_NODE = 1


def _placement(node: int, nodes: int, ports: range, folder: Path) -> list[str]:
    """Node 1 is the only controller, which is enough while no test stops it."""
    controller = f"127.0.0.1:{ports[-1]}"
    listeners = f"PLAINTEXT://127.0.0.1:{ports[node - 1]}"
    is_controller = node == CONTROLLER_NODE
    return [
        f"node.id={node}",
        f"process.roles=broker{',controller' if is_controller else ''}",
        f"listeners={listeners}{f',CONTROLLER://{controller}' if is_controller else ''}",
        "controller.listener.names=CONTROLLER",
        f"controller.quorum.voters={CONTROLLER_NODE}@{controller}",
        f"log.dirs={folder / f'data-{node}'}",
        f"offsets.topic.replication.factor={nodes}",
        f"transaction.state.log.replication.factor={nodes}",
        f"transaction.state.log.min.isr={min(nodes, 2)}",
        # A busy machine must not look like a dead broker.
        "broker.session.timeout.ms=60000",
    ]


@contextmanager
def real_kafka(nodes: int = 1, settings: Sequence[str] = ()) -> Iterator[str]:
    """Starts a cluster with the scenarios' settings and these, and gives its bootstrap list."""
    with kafka_nodes(nodes, settings) as (bootstrap, _):
        yield bootstrap


@contextmanager
def kafka_nodes(nodes: int, settings: Sequence[str]) -> Iterator[tuple[str, list[Program]]]:
    """The same, with each node's process."""
    with ExitStack() as stack:
        ports = stack.enter_context(reserved_ports())
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="kafka-")))
        brokers = []
        for node in range(1, nodes + 1):
            file = folder / f"node-{node}.properties"
            lines = [CHECK_SETTINGS.read_text(), *_placement(node, nodes, ports, folder), *settings]
            file.write_text("\n".join(lines))
            run(kafka_tool("kafka.tools.StorageTool", "format", "-t", CLUSTER_ID, "-c", file))
            command = kafka_tool("kafka.Kafka", file)
            command.insert(1, "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info")
            brokers.append(Program(command))
            stack.callback(brokers[-1].kill)
        for broker in brokers:
            await_start(broker)
        yield ",".join(f"127.0.0.1:{port}" for port in ports[:nodes]), brokers


def await_start(broker: Program) -> None:
    broker.wait_until(lambda: any("Server started" in line for line in broker.errors), "its start")


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--nodes", type=int, choices=(1, 3), default=1)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--tool", action="store_true")
    parser.add_argument("command", nargs="+")
    arguments = parser.parse_args()
    if arguments.tool:
        return subprocess.call([str(word) for word in kafka_tool(*arguments.command)])
    with real_kafka(arguments.nodes, arguments.set) as bootstrap:
        variables = {**os.environ, "KAFKA_BOOTSTRAP_SERVERS": bootstrap}
        return subprocess.call(arguments.command, env=variables)


if __name__ == "__main__":
    sys.exit(main())
