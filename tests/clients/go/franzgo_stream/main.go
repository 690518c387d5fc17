// Sends each KEY:VALUE line of standard input as it arrives: BOOTSTRAP TOPIC.
package main

import (
	"bufio"
	"context"
	"os"
	"strings"
	"time"

	"clienttests/worker"

	"github.com/twmb/franz-go/pkg/kgo"
)

func main() {
	client := worker.Must(kgo.NewClient(
		kgo.SeedBrokers(strings.Split(os.Args[1], ",")...),
		kgo.DefaultProduceTopic(os.Args[2]),
		kgo.MetadataMinAge(100*time.Millisecond),
	))
	defer client.Close()
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		key, value, _ := strings.Cut(lines.Text(), ":")
		client.Produce(context.Background(), kgo.KeyStringRecord(key, value),
			func(_ *kgo.Record, err error) { worker.Check(err) })
	}
	worker.Check(client.Flush(context.Background()))
}
