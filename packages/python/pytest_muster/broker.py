"""A method for each control call. docs/packages.md lists them."""

# mypy: disable-error-code="no-any-return"

from typing import Unpack
from urllib.parse import quote

from pytest_muster import shapes
from pytest_muster.process import PATIENCE_SECONDS, MusterError, Process, find_binary

__all__ = ["Broker", "MusterError", "find_binary"]


def _path(*segments: object) -> str:
    return "/v1/" + "/".join(quote(str(segment), safe="") for segment in segments)


def _in_words(explanation: shapes.Explanation) -> str:
    told = "".join(rebalance["sentence"] + "\n" for rebalance in explanation["rebalances"])
    return f"{told}\n{explanation['status']}\n{explanation['totals']}\n".lstrip()


class Broker(Process):
    """A broker in memory on free ports. Options are those of the command line."""

    def health(self) -> shapes.Health:
        return self.call("GET", "/health")

    def reset(self, *, keep_clients: bool = False, erase: bool = False) -> dict[str, bool]:
        """Returns to the state at start. keep_clients keeps connections, topics and members."""
        flags = {"keep_clients": keep_clients, "erase": erase}
        return self.call("POST", _path("reset"), {name: True for name in flags if flags[name]})

    def advertised(self) -> list[shapes.Advertised]:
        return self.call("GET", _path("advertised"))

    def advertise(self, **address: Unpack[shapes.Address]) -> list[shapes.Advertised]:
        return self.call("POST", _path("advertised"), address)

    def clock(self) -> shapes.Clock:
        return self.call("GET", _path("clock"))

    def advance(self, ms: shapes.Duration, *, retention: bool = False) -> shapes.Skip:
        """Skips time. Records age only with retention."""
        return self.call("POST", _path("clock", "advance"), {"ms": ms, "retention": retention})

    def fault(self, **rule: Unpack[shapes.Fault]) -> shapes.FaultRule:
        return self.call("POST", _path("faults"), rule)

    def faults(self) -> list[shapes.FaultRule]:
        return self.call("GET", _path("faults"))

    def fault_rule(self, rule_id: int) -> shapes.FaultRule:
        return self.call("GET", _path("faults", rule_id))

    def clear_fault(self, rule_id: int) -> shapes.FaultRule:
        return self.call("DELETE", _path("faults", rule_id))

    def clear_faults(self) -> list[shapes.FaultRule]:
        return self.call("DELETE", _path("faults"))

    def requests(self, **query: Unpack[shapes.RequestQuery]) -> list[shapes.Request]:
        """Recent requests. The first call starts to record them."""
        return self.call("GET", _path("requests"), query)

    def start_requests(self, **only: Unpack[shapes.RequestFilter]) -> None:
        self.call("POST", _path("requests"), only)

    def stop_requests(self) -> None:
        self.call("DELETE", _path("requests"))

    def findings(self) -> list[shapes.Finding]:
        return self.call("GET", _path("findings"))

    def metrics(self) -> str:
        return self.call("GET", "/metrics")

    def groups(self) -> list[shapes.GroupSummary]:
        return self.call("GET", _path("groups"))

    def group(self, group: str) -> shapes.Group:
        return self.call("GET", _path("groups", group))

    def wait(self, group: str, **condition: Unpack[shapes.Condition]) -> shapes.Group:
        """Blocks until the group has this state, members or lag, or raises after timeout_ms."""
        return self.call("GET", _path("groups", group, "wait"), condition)

    def rebalances(self, group: str) -> list[shapes.Rebalance]:
        return self.call("GET", _path("groups", group, "rebalances"))

    def explanation(self, group: str) -> shapes.Explanation:
        return self.call("GET", _path("groups", group, "explanation"))

    def explain(self, group: str) -> str:
        return _in_words(self.explanation(group))

    def timeline(self, group: str) -> shapes.Timeline:
        return self.call("GET", _path("groups", group, "timeline"))

    def rebalance(self, group: str) -> shapes.Group:
        return self.call("POST", _path("groups", group, "rebalance"))

    def expire_member(self, group: str, member_id: str) -> shapes.Group:
        """Ends a session. An instance id or a client id names the member too."""
        return self.call("POST", _path("groups", group, "members", member_id, "expire"))

    def move_group(self, group: str, node: int | None = None) -> shapes.NodeChange:
        """Moves the group's coordinator, by default to the next node in sync."""
        return self.call("POST", _path("groups", group, "move"), {"node": node})

    def topics(self) -> list[shapes.Topic]:
        return self.call("GET", _path("topics"))

    def topic(self, topic: str) -> shapes.Topic:
        return self.call("GET", _path("topics", topic))

    def records(self, topic: str, limit: int | None = None) -> list[shapes.TopicRecord]:
        """The latest records."""
        return self.call("GET", _path("topics", topic, "records"), {"limit": limit})

    def move_leader(self, topic: str, partition: int, node: int | None = None) -> shapes.NodeChange:
        path = _path("topics", topic, "partitions", partition, "move")
        return self.call("POST", path, {"node": node})

    def transactions(self) -> list[shapes.Transaction]:
        return self.call("GET", _path("transactions"))

    def expire_transaction(self, transactional_id: str) -> shapes.Transaction:
        return self.call("POST", _path("transactions", transactional_id, "expire"))

    def move_transaction(self, transactional_id: str, node: int | None = None) -> shapes.NodeChange:
        return self.call("POST", _path("transactions", transactional_id, "move"), {"node": node})

    def nodes(self) -> list[shapes.Node]:
        return self.call("GET", _path("nodes"))

    def node(self, node_id: int, action: shapes.NodeAction) -> shapes.NodeChange:
        return self.call("POST", _path("nodes", node_id, action))

    def roll(self, pause_ms: shapes.Duration | None = None) -> shapes.Election:
        """Stops and starts each node in turn."""
        return self.call("POST", _path("nodes", "roll"), {"pause_ms": pause_ms})

    def explain_all(self) -> str:
        """Every group's explanation, or why there is none. It neither raises nor hangs."""
        text = ""
        try:
            for group in self._exchange("GET", _path("groups"), timeout=PATIENCE_SECONDS):
                path = _path("groups", group["group"], "explanation")
                explanation = self._exchange("GET", path, timeout=PATIENCE_SECONDS)
                text += f"Group {group['group']!r}:\n{_in_words(explanation)}\n"
        except Exception as problem:
            text += f"The broker does not answer: {problem}\n"
        return text

    def report(self) -> str:
        """What a failed test shows: every group's explanation, and the log."""
        return f"{self.explain_all()}The broker's log:\n{self.log}"
