"""What the control calls take and give.

The Go and Node.js packages' types are made from these by `make renew`, and tests/packages checks
them against a running broker.
"""

from typing import Any, Literal, NotRequired, TypedDict

type Long = int
type Milliseconds = int
type Instant = int  # Milliseconds since 1970.
type Duration = int | str  # Milliseconds, or text such as "45s".

type NodeAction = Literal["stop", "crash", "start", "lag", "catch-up"]
type FaultAction = Literal["disconnect", "lose_reply", "silence"]


class Ready(TypedDict):
    """The line that a broker prints once it accepts connections."""

    bootstrap: str
    control: str
    pid: int
    token: NotRequired[str]
    certificate: NotRequired[str]


class Health(TypedDict):
    """A sign of life."""

    status: str
    version: str


class Address(TypedDict, total=False):
    """What clients are told to dial. Without a node, the others' ports follow node 1's."""

    host: str
    port: int
    node: int
    listener: str


class Advertised(TypedDict):
    """One node's address on one listener. With no host, a client is told the one it reached."""

    listener: str
    node: int
    bound_port: int
    host: str | None
    port: int


class Clock(TypedDict):
    """Wall time, and how much has been skipped."""

    wall_ms: Instant
    skipped_ms: Milliseconds
    retention_skipped_ms: Milliseconds


class Fired(TypedDict):
    """A deadline that fell due in a skip."""

    after_ms: Milliseconds
    kind: str
    group: str | None
    subject: str | None


class Skip(Clock):
    """The clock after a skip, and what fired, in order."""

    fired: list[Fired]


class Fault(TypedDict, total=False):
    """Which requests to match, and one effect: an error's name or code, a delay or an action."""

    api: str
    client: str
    group: str
    topic: str
    partition: int | None
    node: int
    skip: int
    count: int
    error: str | int
    delay_ms: Duration
    action: FaultAction


class FaultRule(Fault):
    """A fault in force."""

    id: int
    matches: int
    hits: int


class RequestFilter(TypedDict, total=False):
    """Which requests to record."""

    api: str
    client: str
    group: str


class RequestQuery(RequestFilter, total=False):
    """Which recorded requests to list."""

    limit: int


class Request(TypedDict):
    """A recorded request, with its response once it has one."""

    number: Long
    api: str
    version: int
    client: str | None
    principal: str
    at_ms: Instant
    node: int
    correlation_id: int
    fault: NotRequired[int]
    request: dict[str, Any]
    answered_at_ms: NotRequired[Instant]
    response: dict[str, Any] | None


class Finding(TypedDict):
    """Something that a client did wrong or unwisely."""

    kind: str
    severity: Literal["violation", "advice"]
    subject: str | None
    client: str | None
    evidence: str
    remedy: str
    count: int
    first_ms: Instant
    last_ms: Instant


class Condition(TypedDict, total=False):
    """What to wait for. With no state, members or lag, it is the state Settled."""

    state: str
    members: int | None
    lag: int | None
    timeout_ms: Duration


class GroupFacts(TypedDict):
    """What a group and its summary share."""

    group: str
    type: str
    state: str
    protocol_type: str | None
    protocol: str | None
    generation: int
    assigned_partitions: int | None
    lag: Long
    rebalances: int
    member_seconds_lost: float | None


class GroupSummary(GroupFacts):
    """A group's line in the list of groups."""

    members: int


class Identity(TypedDict):
    """Who a member is."""

    name: str
    member_id: str
    instance_id: str | None
    client: str | None


class Holder(Identity):
    """A member and its partitions, by topic."""

    assignment: dict[str, list[int]] | None


class Member(Holder):
    """A member as it is now."""

    host: str | None
    leader: bool
    connected: bool
    activity: str


class Offset(TypedDict):
    """A group's position in one partition, and who holds that."""

    topic: str
    partition: int
    committed: Long | None
    end_offset: Long
    lag: Long
    name: str | None
    member_id: str | None
    client: str | None


class Awaited(Identity):
    """A member that a group is waiting for."""

    action: str
    deadline: str
    deadline_in_ms: Milliseconds


class Group(GroupFacts):
    """A group in full."""

    members: list[Member]
    offsets: list[Offset]
    waiting_for: list[Awaited]
    status: str
    now_ms: Instant


class Trigger(TypedDict):
    """A reason for a rebalance."""

    cause: str
    name: str | None
    client: str | None
    member_id: str | None
    client_reason: str | None
    detail: str | None


class Rebalance(Trigger):
    """One rebalance: its cause, times and cost. An explanation leaves out before and after."""

    generation: int
    outcome: str
    members: int
    started_ms: Instant
    ended_ms: Instant | None
    detect_ms: Milliseconds
    join_ms: Milliseconds | None
    sync_ms: Milliseconds | None
    first_commit_ms: Milliseconds | None
    slowest_name: str | None
    slowest_client: str | None
    partitions_moved: int | None
    member_seconds_lost: float | None
    also: list[Trigger]
    sentence: str
    before: NotRequired[list[Holder] | None]
    after: NotRequired[list[Holder] | None]


class Explanation(TypedDict):
    """A group's rebalances, with its status and totals in words."""

    group: str
    now_ms: Instant
    rebalances: list[Rebalance]
    totals: str
    status: str


class Period(TypedDict):
    """A stretch in which a member was consuming, waiting or silent."""

    activity: str
    from_ms: Instant


class Lane(Identity):
    """One member's recent periods."""

    left_ms: Instant | None
    periods: list[Period]


class Timeline(TypedDict):
    """What each member of a group has been doing."""

    now_ms: Instant
    lanes: list[Lane]


class Partition(TypedDict):
    """A partition's replicas and offsets."""

    partition: int
    leader: int | None
    leader_epoch: int
    replicas: list[int]
    in_sync: list[int]
    replica_end_offsets: list[Long]
    start_offset: Long
    last_stable_offset: Long
    high_watermark: Long
    end_offset: Long
    bytes: Long


class Topic(TypedDict):
    """A topic, with the settings that it overrides."""

    name: str
    id: str
    internal: bool
    settings: dict[str, str]
    partitions: list[Partition]


class TopicRecord(TypedDict):
    """The start of a record's key and value, as text."""

    partition: int
    offset: Long
    timestamp: Instant
    key: str | None
    value: str | None
    value_bytes: int


class Transaction(TypedDict):
    """A transactional id and its state."""

    transactional_id: str
    state: str
    producer_id: Long
    epoch: int
    open_ms: Milliseconds | None
    timeout_ms: Milliseconds
    partitions: list[str]


class Node(TypedDict):
    """A node's state, and how many partitions it leads, holds and has in sync."""

    id: int
    port: int
    state: str
    leads: int
    replicas: int
    in_sync: int


# "from" is a keyword.
Move = TypedDict(
    "Move",
    {
        "topic": str,
        "partition": int,
        "from": int | None,
        "to": int | None,
        "leader_epoch": int,
        "unclean": bool,
        "internal": bool,
    },
)
Move.__doc__ = "A change of one partition's leader."


class Discarded(TypedDict):
    """Records that a new leader did not have."""

    topic: str
    partition: int
    first_offset: Long
    last_offset: Long


class Election(TypedDict):
    """The leaders that moved, and the records that this cost."""

    moved: list[Move]
    discarded: list[Discarded]


class NodeChange(Election):
    """A node's new state, and the election that followed."""

    node: int
    state: str
