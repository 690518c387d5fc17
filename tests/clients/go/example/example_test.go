// muster with Go's testing package and franz-go. Needs muster on PATH.
package example

import (
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

type muster struct{ Bootstrap, Control string }

func startMuster(t *testing.T, options ...string) (broker muster) {
	command := exec.Command("muster", append(options, "--memory", "--port", "0")...)
	readyLine, _ := command.StdoutPipe()
	require.NoError(t, command.Start())
	t.Cleanup(func() { command.Process.Kill(); command.Wait() })
	require.NoError(t, json.NewDecoder(readyLine).Decode(&broker))
	return broker
}

func (broker muster) call(t *testing.T, method, path, body string) {
	request, _ := http.NewRequest(method, broker.Control+path, strings.NewReader(body))
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	text, _ := io.ReadAll(reply.Body)
	require.Less(t, reply.StatusCode, 300, "%s", text)
}

func TestACommitFailsDuringARebalance(t *testing.T) {
	broker := startMuster(t, "--topic", "orders")
	client, err := kgo.NewClient(kgo.SeedBrokers(broker.Bootstrap), kgo.DefaultProduceTopic("orders"),
		kgo.ConsumerGroup("billing"), kgo.ConsumeTopics("orders"), kgo.DisableAutoCommit())
	require.NoError(t, err)
	defer client.Close()
	broker.call(t, "GET", "/v1/groups/billing/wait?state=Settled&members=1", "")
	require.NoError(t, client.ProduceSync(t.Context(), kgo.StringRecord("order-1")).FirstErr())
	records := client.PollFetches(t.Context()).Records()

	broker.call(t, "POST", "/v1/faults", `{"api": "OffsetCommit", "error": "REBALANCE_IN_PROGRESS"}`)
	require.ErrorIs(t, client.CommitRecords(t.Context(), records...), kerr.RebalanceInProgress)
}
