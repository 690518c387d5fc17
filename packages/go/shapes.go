// Code generated from packages/python/pytest_muster/shapes.py. DO NOT EDIT.

package muster

import "time"

// NodeAction is one of the constants below.
type NodeAction string

const (
	NodeStop    NodeAction = "stop"
	NodeCrash   NodeAction = "crash"
	NodeStart   NodeAction = "start"
	NodeLag     NodeAction = "lag"
	NodeCatchUp NodeAction = "catch-up"
)

// FaultAction is one of the constants below.
type FaultAction string

const (
	FaultDisconnect FaultAction = "disconnect"
	FaultLoseReply  FaultAction = "lose_reply"
	FaultSilence    FaultAction = "silence"
)

// The line that a broker prints once it accepts connections.
type Ready struct {
	Bootstrap   string `json:"bootstrap"`
	Control     string `json:"control"`
	PID         int    `json:"pid"`
	Token       string `json:"token,omitzero"`
	Certificate string `json:"certificate,omitzero"`
}

// A sign of life.
type Health struct {
	Status  string `json:"status"`
	Version string `json:"version"`
}

// What clients are told to dial. Without a node, the others' ports follow node 1's.
type Address struct {
	Host     string `json:"host,omitzero"`
	Port     int    `json:"port,omitzero"`
	Node     int    `json:"node,omitzero"`
	Listener string `json:"listener,omitzero"`
}

// One node's address on one listener. With no host, a client is told the one it reached.
type Advertised struct {
	Listener  string `json:"listener"`
	Node      int    `json:"node"`
	BoundPort int    `json:"bound_port"`
	Host      string `json:"host"`
	Port      int    `json:"port"`
}

// Wall time, and how much has been skipped.
type Clock struct {
	Wall             time.Time     `json:"wall_ms"`
	Skipped          time.Duration `json:"skipped_ms"`
	RetentionSkipped time.Duration `json:"retention_skipped_ms"`
}

// A deadline that fell due in a skip.
type Fired struct {
	After   time.Duration `json:"after_ms"`
	Kind    string        `json:"kind"`
	Group   string        `json:"group"`
	Subject string        `json:"subject"`
}

// The clock after a skip, and what fired, in order.
type Skip struct {
	Wall             time.Time     `json:"wall_ms"`
	Skipped          time.Duration `json:"skipped_ms"`
	RetentionSkipped time.Duration `json:"retention_skipped_ms"`
	Fired            []Fired       `json:"fired"`
}

// Which requests to match, and one effect: an error's name or code, a delay or an action.
type Fault struct {
	API       string        `json:"api,omitzero"`
	Client    string        `json:"client,omitzero"`
	Group     string        `json:"group,omitzero"`
	Topic     string        `json:"topic,omitzero"`
	Partition *int          `json:"partition,omitzero"`
	Node      int           `json:"node,omitzero"`
	Skip      int           `json:"skip,omitzero"`
	Count     int           `json:"count,omitzero"`
	Error     any           `json:"error,omitzero"`
	Delay     time.Duration `json:"delay_ms,omitzero"`
	Action    FaultAction   `json:"action,omitzero"`
}

// A fault in force.
type FaultRule struct {
	API       string        `json:"api,omitzero"`
	Client    string        `json:"client,omitzero"`
	Group     string        `json:"group,omitzero"`
	Topic     string        `json:"topic,omitzero"`
	Partition *int          `json:"partition,omitzero"`
	Node      int           `json:"node,omitzero"`
	Skip      int           `json:"skip,omitzero"`
	Count     int           `json:"count,omitzero"`
	Error     any           `json:"error,omitzero"`
	Delay     time.Duration `json:"delay_ms,omitzero"`
	Action    FaultAction   `json:"action,omitzero"`
	ID        int           `json:"id"`
	Matches   int           `json:"matches"`
	Hits      int           `json:"hits"`
}

// Which requests to record.
type RequestFilter struct {
	API    string `json:"api,omitzero"`
	Client string `json:"client,omitzero"`
	Group  string `json:"group,omitzero"`
}

// Which recorded requests to list.
type RequestQuery struct {
	API    string `json:"api,omitzero"`
	Client string `json:"client,omitzero"`
	Group  string `json:"group,omitzero"`
	Limit  int    `json:"limit,omitzero"`
}

// A recorded request, with its response once it has one.
type Request struct {
	Number        int64          `json:"number"`
	API           string         `json:"api"`
	Version       int            `json:"version"`
	Client        string         `json:"client"`
	Principal     string         `json:"principal"`
	At            time.Time      `json:"at_ms"`
	Node          int            `json:"node"`
	CorrelationID int            `json:"correlation_id"`
	Fault         int            `json:"fault,omitzero"`
	Request       map[string]any `json:"request"`
	AnsweredAt    time.Time      `json:"answered_at_ms,omitzero"`
	Response      map[string]any `json:"response"`
}

// Something that a client did wrong or unwisely.
type Finding struct {
	Kind     string    `json:"kind"`
	Severity string    `json:"severity"`
	Subject  string    `json:"subject"`
	Client   string    `json:"client"`
	Evidence string    `json:"evidence"`
	Remedy   string    `json:"remedy"`
	Count    int       `json:"count"`
	First    time.Time `json:"first_ms"`
	Last     time.Time `json:"last_ms"`
}

// What to wait for. With no state, members or lag, it is the state Settled.
type Condition struct {
	State   string        `json:"state,omitzero"`
	Members *int          `json:"members,omitzero"`
	Lag     *int          `json:"lag,omitzero"`
	Timeout time.Duration `json:"timeout_ms,omitzero"`
}

// What a group and its summary share.
type GroupFacts struct {
	Group              string   `json:"group"`
	Type               string   `json:"type"`
	State              string   `json:"state"`
	ProtocolType       string   `json:"protocol_type"`
	Protocol           string   `json:"protocol"`
	Generation         int      `json:"generation"`
	AssignedPartitions *int     `json:"assigned_partitions"`
	Lag                int64    `json:"lag"`
	Rebalances         int      `json:"rebalances"`
	MemberSecondsLost  *float64 `json:"member_seconds_lost"`
}

// A group's line in the list of groups.
type GroupSummary struct {
	Group              string   `json:"group"`
	Type               string   `json:"type"`
	State              string   `json:"state"`
	ProtocolType       string   `json:"protocol_type"`
	Protocol           string   `json:"protocol"`
	Generation         int      `json:"generation"`
	AssignedPartitions *int     `json:"assigned_partitions"`
	Lag                int64    `json:"lag"`
	Rebalances         int      `json:"rebalances"`
	MemberSecondsLost  *float64 `json:"member_seconds_lost"`
	Members            int      `json:"members"`
}

// Who a member is.
type Identity struct {
	Name       string `json:"name"`
	MemberID   string `json:"member_id"`
	InstanceID string `json:"instance_id"`
	Client     string `json:"client"`
}

// A member and its partitions, by topic.
type Holder struct {
	Name       string           `json:"name"`
	MemberID   string           `json:"member_id"`
	InstanceID string           `json:"instance_id"`
	Client     string           `json:"client"`
	Assignment map[string][]int `json:"assignment"`
}

// A member as it is now.
type Member struct {
	Name       string           `json:"name"`
	MemberID   string           `json:"member_id"`
	InstanceID string           `json:"instance_id"`
	Client     string           `json:"client"`
	Assignment map[string][]int `json:"assignment"`
	Host       string           `json:"host"`
	Leader     bool             `json:"leader"`
	Connected  bool             `json:"connected"`
	Activity   string           `json:"activity"`
}

// A group's position in one partition, and who holds that.
type Offset struct {
	Topic     string `json:"topic"`
	Partition int    `json:"partition"`
	Committed *int64 `json:"committed"`
	EndOffset int64  `json:"end_offset"`
	Lag       int64  `json:"lag"`
	Name      string `json:"name"`
	MemberID  string `json:"member_id"`
	Client    string `json:"client"`
}

// A member that a group is waiting for.
type Awaited struct {
	Name       string        `json:"name"`
	MemberID   string        `json:"member_id"`
	InstanceID string        `json:"instance_id"`
	Client     string        `json:"client"`
	Action     string        `json:"action"`
	Deadline   string        `json:"deadline"`
	DeadlineIn time.Duration `json:"deadline_in_ms"`
}

// A group in full.
type Group struct {
	Group              string    `json:"group"`
	Type               string    `json:"type"`
	State              string    `json:"state"`
	ProtocolType       string    `json:"protocol_type"`
	Protocol           string    `json:"protocol"`
	Generation         int       `json:"generation"`
	AssignedPartitions *int      `json:"assigned_partitions"`
	Lag                int64     `json:"lag"`
	Rebalances         int       `json:"rebalances"`
	MemberSecondsLost  *float64  `json:"member_seconds_lost"`
	Members            []Member  `json:"members"`
	Offsets            []Offset  `json:"offsets"`
	WaitingFor         []Awaited `json:"waiting_for"`
	Status             string    `json:"status"`
	Now                time.Time `json:"now_ms"`
}

// A reason for a rebalance.
type Trigger struct {
	Cause        string `json:"cause"`
	Name         string `json:"name"`
	Client       string `json:"client"`
	MemberID     string `json:"member_id"`
	ClientReason string `json:"client_reason"`
	Detail       string `json:"detail"`
}

// One rebalance: its cause, times and cost. An explanation leaves out before and after.
type Rebalance struct {
	Cause             string         `json:"cause"`
	Name              string         `json:"name"`
	Client            string         `json:"client"`
	MemberID          string         `json:"member_id"`
	ClientReason      string         `json:"client_reason"`
	Detail            string         `json:"detail"`
	Generation        int            `json:"generation"`
	Outcome           string         `json:"outcome"`
	Members           int            `json:"members"`
	Started           time.Time      `json:"started_ms"`
	Ended             time.Time      `json:"ended_ms"`
	Detect            time.Duration  `json:"detect_ms"`
	Join              *time.Duration `json:"join_ms"`
	Sync              *time.Duration `json:"sync_ms"`
	FirstCommit       *time.Duration `json:"first_commit_ms"`
	SlowestName       string         `json:"slowest_name"`
	SlowestClient     string         `json:"slowest_client"`
	PartitionsMoved   *int           `json:"partitions_moved"`
	MemberSecondsLost *float64       `json:"member_seconds_lost"`
	Also              []Trigger      `json:"also"`
	Sentence          string         `json:"sentence"`
	Before            []Holder       `json:"before,omitzero"`
	After             []Holder       `json:"after,omitzero"`
}

// A group's rebalances, with its status and totals in words.
type Explanation struct {
	Group      string      `json:"group"`
	Now        time.Time   `json:"now_ms"`
	Rebalances []Rebalance `json:"rebalances"`
	Totals     string      `json:"totals"`
	Status     string      `json:"status"`
}

// A stretch in which a member was consuming, waiting or silent.
type Period struct {
	Activity string    `json:"activity"`
	From     time.Time `json:"from_ms"`
}

// One member's recent periods.
type Lane struct {
	Name       string    `json:"name"`
	MemberID   string    `json:"member_id"`
	InstanceID string    `json:"instance_id"`
	Client     string    `json:"client"`
	Left       time.Time `json:"left_ms"`
	Periods    []Period  `json:"periods"`
}

// What each member of a group has been doing.
type Timeline struct {
	Now   time.Time `json:"now_ms"`
	Lanes []Lane    `json:"lanes"`
}

// A partition's replicas and offsets.
type Partition struct {
	Partition         int     `json:"partition"`
	Leader            *int    `json:"leader"`
	LeaderEpoch       int     `json:"leader_epoch"`
	Replicas          []int   `json:"replicas"`
	InSync            []int   `json:"in_sync"`
	ReplicaEndOffsets []int64 `json:"replica_end_offsets"`
	StartOffset       int64   `json:"start_offset"`
	LastStableOffset  int64   `json:"last_stable_offset"`
	HighWatermark     int64   `json:"high_watermark"`
	EndOffset         int64   `json:"end_offset"`
	Bytes             int64   `json:"bytes"`
}

// A topic, with the settings that it overrides.
type Topic struct {
	Name       string            `json:"name"`
	ID         string            `json:"id"`
	Internal   bool              `json:"internal"`
	Settings   map[string]string `json:"settings"`
	Partitions []Partition       `json:"partitions"`
}

// The start of a record's key and value, as text.
type TopicRecord struct {
	Partition  int       `json:"partition"`
	Offset     int64     `json:"offset"`
	Timestamp  time.Time `json:"timestamp"`
	Key        string    `json:"key"`
	Value      string    `json:"value"`
	ValueBytes int       `json:"value_bytes"`
}

// A transactional id and its state.
type Transaction struct {
	TransactionalID string         `json:"transactional_id"`
	State           string         `json:"state"`
	ProducerID      int64          `json:"producer_id"`
	Epoch           int            `json:"epoch"`
	Open            *time.Duration `json:"open_ms"`
	Timeout         time.Duration  `json:"timeout_ms"`
	Partitions      []string       `json:"partitions"`
}

// A node's state, and how many partitions it leads, holds and has in sync.
type Node struct {
	ID       int    `json:"id"`
	Port     int    `json:"port"`
	State    string `json:"state"`
	Leads    int    `json:"leads"`
	Replicas int    `json:"replicas"`
	InSync   int    `json:"in_sync"`
}

// A change of one partition's leader.
type Move struct {
	Topic       string `json:"topic"`
	Partition   int    `json:"partition"`
	From        *int   `json:"from"`
	To          *int   `json:"to"`
	LeaderEpoch int    `json:"leader_epoch"`
	Unclean     bool   `json:"unclean"`
	Internal    bool   `json:"internal"`
}

// Records that a new leader did not have.
type Discarded struct {
	Topic       string `json:"topic"`
	Partition   int    `json:"partition"`
	FirstOffset int64  `json:"first_offset"`
	LastOffset  int64  `json:"last_offset"`
}

// The leaders that moved, and the records that this cost.
type Election struct {
	Moved     []Move      `json:"moved"`
	Discarded []Discarded `json:"discarded"`
}

// A node's new state, and the election that followed.
type NodeChange struct {
	Moved     []Move      `json:"moved"`
	Discarded []Discarded `json:"discarded"`
	Node      int         `json:"node"`
	State     string      `json:"state"`
}
