"""A classic consumer group of bare connections, for sizes that real clients cannot reach."""

import resource
import struct

from harness.frames import JOIN_GROUP, SYNC_GROUP, request, sized, text
from harness.wire import Connection
from pytest_muster import Broker

SESSION_MS = 600_000


def allow_many_connections() -> None:
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def form_group(broker: Broker, group: str, topic: str, members: list[Connection]) -> None:
    """Member n gets partition n."""
    topics = struct.pack(">hi", 0, 1) + text(topic)
    protocols = struct.pack(">i", 1) + text("range") + sized(topics + bytes(4))

    def send_join(member: Connection, member_id: str) -> None:
        body = text(group) + struct.pack(">i", SESSION_MS) + text(member_id) + text("consumer")
        member.send(request(JOIN_GROUP, 0, body + protocols, member.client))

    def receive_join(member: Connection) -> str:
        reply = member.reply()
        error, generation, _, _ = reply.take("h"), reply.take("i"), reply.text(), reply.text()
        assert error == 0
        member_id = reply.text()
        member.membership = text(group) + struct.pack(">i", generation) + text(member_id)
        return member_id

    leader, *others = members
    send_join(leader, "")
    leader_id = receive_join(leader)
    for member in others:
        send_join(member, "")
    broker.wait(group, members=len(members))
    send_join(leader, leader_id)
    shares = [
        text(receive_join(member)) + sized(topics + struct.pack(">iii", 1, index, 0))
        for index, member in enumerate(members)
    ]
    for member in members:
        given = shares if member is leader else []
        body = member.membership + struct.pack(">i", len(given)) + b"".join(given)
        assert member.ask(SYNC_GROUP, 0, body).take("h") == 0
