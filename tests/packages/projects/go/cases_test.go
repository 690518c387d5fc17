// A user's tests. tests/harness/projects.py says what each is for.
package billing

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"muster"
)

func connect(t *testing.T, broker *muster.Broker, options ...kgo.Opt) *kgo.Client {
	seeds := kgo.SeedBrokers(strings.Split(broker.Bootstrap, ",")...)
	client, err := kgo.NewClient(append(options, seeds, kgo.DefaultProduceTopic("orders"))...)
	require.NoError(t, err)
	t.Cleanup(client.Close)
	return client
}

func join(t *testing.T, broker *muster.Broker) (*kgo.Client, muster.Group) {
	client := connect(t, broker, kgo.ConsumerGroup("bill/ing"), kgo.ConsumeTopics("orders"),
		kgo.HeartbeatInterval(100*time.Millisecond))
	return client, broker.Wait("bill/ing", muster.Condition{State: "Settled", Members: new(1)})
}

func TestOptions(t *testing.T) {
	broker := muster.Start(t, strings.Fields(os.Getenv("OPTIONS"))...)
	fmt.Printf("nodes=%d\n", len(broker.Nodes()))
}

func TestFails(t *testing.T) {
	broker := muster.Start(t, "--topic", "orders")
	join(t, broker)
	broker.Topic("on purpose")
}

func TestHangs(t *testing.T) {
	broker := muster.Start(t)
	require.NoError(t, exec.Command("sleep", "300").Start())
	fmt.Printf("pid=%d\n", broker.PID)
	time.Sleep(300 * time.Second)
}

func TestStops(t *testing.T) {
	shared, err := muster.Launch()
	require.NoError(t, err)
	var own *muster.Broker
	t.Run("ends", func(t *testing.T) {
		own = muster.Start(t)
		shared.For(t).Health()
	})
	require.ErrorIs(t, syscall.Kill(own.PID, 0), syscall.ESRCH)
	shared.For(t).Health()
	shared.Stop()
	shared.Stop()
	require.ErrorIs(t, syscall.Kill(shared.PID, 0), syscall.ESRCH)
	require.Contains(t, shared.Report(), "does not answer")
	require.Contains(t, shared.Log(), "standard input has ended")
}

func TestForgotten(t *testing.T) {
	shared, err := muster.Launch()
	require.NoError(t, err)
	onlyItsAddress := &muster.Process{Ready: shared.Ready}
	for range 20 {
		runtime.GC()
		onlyItsAddress.For(t).Health()
	}
}

func TestTimes(t *testing.T) {
	for range 200 {
		t.Run("start", func(t *testing.T) {
			began := time.Now()
			muster.Start(t)
			fmt.Printf("ms=%f\n", time.Since(began).Seconds()*1000)
		})
	}
}

func TestControls(t *testing.T) {
	broker := muster.Start(t, "--nodes", "3", "--topic", "orders:1:3")
	require.Equal(t, "ok", broker.Health().Status)
	require.Contains(t, broker.Metrics(), "kafka_brokers 3")

	broker.StartRequests(muster.RequestFilter{API: "JoinGroup"})
	consumer, group := join(t, broker)
	require.Equal(t, map[string][]int{"orders": {0}}, group.Members[0].Assignment)
	require.Nil(t, broker.Group("bill/ing").Offsets[0].Committed)
	require.Equal(t, 1, broker.Groups()[0].Members)
	require.Equal(t, "bill/ing", broker.Requests(muster.RequestQuery{Limit: 1})[0].Request["group_id"])
	broker.StopRequests()
	require.Empty(t, broker.Requests(muster.RequestQuery{API: "JoinGroup"}))
	first := broker.Rebalances("bill/ing")[0]
	require.WithinDuration(t, time.Now(), first.Started, time.Hour)
	require.Equal(t, first.Sentence, broker.Explanation("bill/ing").Rebalances[0].Sentence)
	require.Contains(t, broker.Explain("bill/ing"), first.Sentence)
	require.True(t, broker.Timeline("bill/ing").Lanes[0].Left.IsZero())
	require.Empty(t, broker.Findings())
	require.Greater(t, broker.Rebalance("bill/ing").Rebalances, group.Rebalances)
	require.Empty(t, broker.ExpireMember("bill/ing", "kgo").Members)
	consumer.Close()

	producer := connect(t, broker, kgo.TransactionalID("pay/ments"), kgo.TransactionTimeout(5*time.Minute))
	require.NoError(t, producer.BeginTransaction())
	require.NoError(t, producer.ProduceSync(t.Context(), kgo.StringRecord("order-1")).FirstErr())
	require.Equal(t, 5*time.Minute, broker.Transactions()[0].Timeout)
	require.Nil(t, broker.ExpireTransaction("pay/ments").Open)
	require.Equal(t, "order-1", broker.Records("orders", 5)[0].Value)
	require.Equal(t, 2, broker.MoveTransaction("pay/ments", 2).Node)
	require.Equal(t, 3, broker.MoveGroup("bill/ing", 3).Node)
	moved := broker.MoveLeader("orders", 0, muster.NextInSync).Moved[0]
	require.Equal(t, moved.To, broker.Topic("orders").Partitions[0].Leader)
	require.NotEmpty(t, broker.Roll(0).Moved)
	require.Equal(t, "down", broker.Node(3, muster.NodeCrash).State)
	require.Equal(t, "down", broker.Nodes()[2].State)

	rule := broker.Fault(muster.Fault{Topic: "orders", Partition: new(0), Delay: 2 * time.Second})
	require.Equal(t, []any{new(0), 2 * time.Second}, []any{rule.Partition, rule.Delay})
	other := broker.Fault(muster.Fault{Client: "other", Action: muster.FaultSilence})
	require.Equal(t, other, broker.FaultRule(other.ID))
	require.Equal(t, other, broker.ClearFault(other.ID))
	require.Len(t, broker.ClearFaults(), 1)
	require.Empty(t, broker.Faults())

	require.Zero(t, broker.Advance(time.Minute).RetentionSkipped)
	require.Equal(t, time.Minute, broker.Clock().Skipped)
	broker.Reset(muster.KeepClients)
	require.Equal(t, time.Minute, broker.Clock().Skipped)
	require.Empty(t, broker.Records("orders", 0))
	broker.Reset()
	require.Len(t, broker.Topics(), 1)
	require.Equal(t, broker.Advertise(muster.Address{Host: "localhost"}), broker.Advertised())

	err := broker.Call(t.Context(), "GET", "/v1/topics/absent", nil, nil)
	refusal, _ := errors.AsType[*muster.Error](err)
	require.Equal(t, &muster.Error{Status: 404, Reason: `there is no topic "absent"`}, refusal)
}
