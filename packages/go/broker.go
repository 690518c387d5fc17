package muster

import (
	"context"
	"testing"
	"time"
)

// Broker is a process as one test sees it. A call that fails ends that test with Fatal, so make
// calls from the test's own goroutine. [Process.Call] returns the error instead.
type Broker struct {
	*Process
	t testing.TB
}

// Start starts a broker in memory on free ports, and stops it when the test ends. Options are
// those of the command line. If the test fails, its output has the broker's [Process.Report].
func Start(t testing.TB, options ...string) *Broker {
	t.Helper()
	process, err := Launch(options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(process.Stop)
	return process.For(t)
}

// For lends the broker to a test or a subtest, which shows the report if it fails.
func (p *Process) For(t testing.TB) *Broker {
	t.Helper()
	t.Cleanup(func() {
		t.Helper()
		if t.Failed() {
			t.Log("muster's report:\n" + p.Report())
		}
	})
	return &Broker{p, t}
}

type object = map[string]any

func (b *Broker) ask[Reply any](method, path string, parameters any) (reply Reply) {
	b.t.Helper()
	// Not the test's context, which has ended by the time of its cleanups.
	if err := b.Call(context.Background(), method, path, parameters, &reply); err != nil {
		b.t.Fatalf("muster: %s %s: %v", method, path, err)
	}
	return reply
}

// ResetOption changes what [Broker.Reset] does.
type ResetOption string

const (
	KeepClients ResetOption = "keep_clients" // Connections, topics, members and producers stay.
	Erase       ResetOption = "erase"        // Data from before this start may go too.
)

// AdvanceOption changes what [Broker.Advance] does.
type AdvanceOption string

// Retention makes records age too.
const Retention AdvanceOption = "retention"

// NextInSync, as the node of a move, is the next one that holds an in-sync replica.
const NextInSync = 0

func withFlags[Flag ~string](parameters object, flags []Flag) object {
	for _, flag := range flags {
		parameters[string(flag)] = true
	}
	return parameters
}

// Zero leaves the choice to the broker.
func unlessZero(name string, value int) object {
	if value == 0 {
		return object{}
	}
	return object{name: value}
}

// Health gives the broker's version.
func (b *Broker) Health() Health {
	b.t.Helper()
	return b.ask[Health]("GET", "/health", nil)
}

// Reset returns to the state at start.
func (b *Broker) Reset(options ...ResetOption) {
	b.t.Helper()
	b.ask[any]("POST", route("reset"), withFlags(object{}, options))
}

// Advertised lists the addresses that clients are told to dial.
func (b *Broker) Advertised() []Advertised {
	b.t.Helper()
	return b.ask[[]Advertised]("GET", route("advertised"), nil)
}

// Advertise changes the address that clients are told to dial.
func (b *Broker) Advertise(address Address) []Advertised {
	b.t.Helper()
	return b.ask[[]Advertised]("POST", route("advertised"), address)
}

// Clock gives wall time, and how much has been skipped.
func (b *Broker) Clock() Clock {
	b.t.Helper()
	return b.ask[Clock]("GET", route("clock"), nil)
}

// Advance skips time, and returns at once.
func (b *Broker) Advance(span time.Duration, options ...AdvanceOption) Skip {
	b.t.Helper()
	return b.ask[Skip]("POST", route("clock", "advance"), withFlags(object{"ms": span}, options))
}

// Fault adds a rule that makes requests fail.
func (b *Broker) Fault(rule Fault) FaultRule {
	b.t.Helper()
	return b.ask[FaultRule]("POST", route("faults"), rule)
}

// Faults lists the rules, with their hits.
func (b *Broker) Faults() []FaultRule {
	b.t.Helper()
	return b.ask[[]FaultRule]("GET", route("faults"), nil)
}

// FaultRule gives one rule, with its hits.
func (b *Broker) FaultRule(id int) FaultRule {
	b.t.Helper()
	return b.ask[FaultRule]("GET", route("faults", id), nil)
}

// ClearFault deletes one rule.
func (b *Broker) ClearFault(id int) FaultRule {
	b.t.Helper()
	return b.ask[FaultRule]("DELETE", route("faults", id), nil)
}

// ClearFaults deletes every rule.
func (b *Broker) ClearFaults() []FaultRule {
	b.t.Helper()
	return b.ask[[]FaultRule]("DELETE", route("faults"), nil)
}

// Requests lists recent requests. The first call starts to record them.
func (b *Broker) Requests(query RequestQuery) []Request {
	b.t.Helper()
	return b.ask[[]Request]("GET", route("requests"), query)
}

// StartRequests records the requests that match.
func (b *Broker) StartRequests(only RequestFilter) {
	b.t.Helper()
	b.ask[any]("POST", route("requests"), only)
}

// StopRequests stops recording requests, and forgets them.
func (b *Broker) StopRequests() {
	b.t.Helper()
	b.ask[any]("DELETE", route("requests"), nil)
}

// Findings lists what clients did wrong or unwisely.
func (b *Broker) Findings() []Finding {
	b.t.Helper()
	return b.ask[[]Finding]("GET", route("findings"), nil)
}

// Metrics gives the metrics in Prometheus's text format.
func (b *Broker) Metrics() string {
	b.t.Helper()
	return b.ask[string]("GET", "/metrics", nil)
}

// Groups lists each group's state, size and lag.
func (b *Broker) Groups() []GroupSummary {
	b.t.Helper()
	return b.ask[[]GroupSummary]("GET", route("groups"), nil)
}

// Group gives a group's members, assignments and offsets.
func (b *Broker) Group(group string) Group {
	b.t.Helper()
	return b.ask[Group]("GET", route("groups", group), nil)
}

// Wait blocks until the group meets the condition, or fails the test after its timeout.
func (b *Broker) Wait(group string, condition Condition) Group {
	b.t.Helper()
	return b.ask[Group]("GET", route("groups", group, "wait"), condition)
}

// Rebalances gives the group's history, oldest first.
func (b *Broker) Rebalances(group string) []Rebalance {
	b.t.Helper()
	return b.ask[[]Rebalance]("GET", route("groups", group, "rebalances"), nil)
}

// Explanation gives the group's history, status and totals.
func (b *Broker) Explanation(group string) Explanation {
	b.t.Helper()
	return b.ask[Explanation]("GET", route("groups", group, "explanation"), nil)
}

// Explain tells why each of the group's rebalances happened.
func (b *Broker) Explain(group string) string {
	b.t.Helper()
	return b.Explanation(group).String()
}

// Timeline gives each member's recent periods.
func (b *Broker) Timeline(group string) Timeline {
	b.t.Helper()
	return b.ask[Timeline]("GET", route("groups", group, "timeline"), nil)
}

// Rebalance forces a rebalance.
func (b *Broker) Rebalance(group string) Group {
	b.t.Helper()
	return b.ask[Group]("POST", route("groups", group, "rebalance"), nil)
}

// ExpireMember ends a session, named by member, instance or client id.
func (b *Broker) ExpireMember(group, member string) Group {
	b.t.Helper()
	return b.ask[Group]("POST", route("groups", group, "members", member, "expire"), nil)
}

// MoveGroup moves the group's coordinator to a node, or to [NextInSync].
func (b *Broker) MoveGroup(group string, node int) NodeChange {
	b.t.Helper()
	return b.ask[NodeChange]("POST", route("groups", group, "move"), unlessZero("node", node))
}

// Topics lists each topic's settings, leaders and offsets.
func (b *Broker) Topics() []Topic {
	b.t.Helper()
	return b.ask[[]Topic]("GET", route("topics"), nil)
}

// Topic gives one topic.
func (b *Broker) Topic(topic string) Topic {
	b.t.Helper()
	return b.ask[Topic]("GET", route("topics", topic), nil)
}

// Records gives the latest records: up to limit, or the broker's usual number for 0.
func (b *Broker) Records(topic string, limit int) []TopicRecord {
	b.t.Helper()
	return b.ask[[]TopicRecord]("GET", route("topics", topic, "records"), unlessZero("limit", limit))
}

// MoveLeader moves a partition's leader to a node, or to [NextInSync].
func (b *Broker) MoveLeader(topic string, partition, node int) NodeChange {
	b.t.Helper()
	path := route("topics", topic, "partitions", partition, "move")
	return b.ask[NodeChange]("POST", path, unlessZero("node", node))
}

// Transactions lists each transactional id and its state.
func (b *Broker) Transactions() []Transaction {
	b.t.Helper()
	return b.ask[[]Transaction]("GET", route("transactions"), nil)
}

// ExpireTransaction times out an open transaction.
func (b *Broker) ExpireTransaction(id string) Transaction {
	b.t.Helper()
	return b.ask[Transaction]("POST", route("transactions", id, "expire"), nil)
}

// MoveTransaction moves a transactional id's coordinator to a node, or to [NextInSync].
func (b *Broker) MoveTransaction(id string, node int) NodeChange {
	b.t.Helper()
	return b.ask[NodeChange]("POST", route("transactions", id, "move"), unlessZero("node", node))
}

// Nodes lists each node's state.
func (b *Broker) Nodes() []Node {
	b.t.Helper()
	return b.ask[[]Node]("GET", route("nodes"), nil)
}

// Node stops, crashes, starts or lags a node.
func (b *Broker) Node(id int, action NodeAction) NodeChange {
	b.t.Helper()
	return b.ask[NodeChange]("POST", route("nodes", id, action), nil)
}

// Roll stops and starts each node in turn, with this pause after each step.
func (b *Broker) Roll(pause time.Duration) Election {
	b.t.Helper()
	return b.ask[Election]("POST", route("nodes", "roll"), object{"pause_ms": pause})
}
