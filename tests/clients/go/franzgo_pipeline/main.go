// Copies a topic exactly once: BOOTSTRAP INPUT OUTPUT GROUP NAME.
// It aborts every seventh transaction after sending it, and prints each outcome.
package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"clienttests/worker"
	"github.com/twmb/franz-go/pkg/kgo"
)

func main() {
	bootstrap, source, sink, group, name := os.Args[1], os.Args[2], os.Args[3], os.Args[4], os.Args[5]
	session := worker.Must(kgo.NewGroupTransactSession(
		kgo.SeedBrokers(strings.Split(bootstrap, ",")...),
		kgo.ClientID(name),
		kgo.TransactionalID(name),
		kgo.InstanceID(name),
		kgo.ConsumerGroup(group),
		kgo.ConsumeTopics(source),
		kgo.Balancers(kgo.RangeBalancer()),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.HeartbeatInterval(200*time.Millisecond),
		kgo.MetadataMinAge(100*time.Millisecond),
		kgo.FetchMaxWait(200*time.Millisecond),
	))
	ctx := context.Background()
	// Aborts what an earlier instance left open, whose offsets would otherwise stay pending.
	_, _, err := session.Client().ProducerID(ctx)
	worker.Check(err)

	for number := 1; ; {
		var copies []*kgo.Record
		session.PollRecords(ctx, 100).EachRecord(func(record *kgo.Record) {
			copies = append(copies, &kgo.Record{Topic: sink, Key: record.Key, Value: record.Value})
		})
		if len(copies) == 0 {
			continue
		}
		worker.Check(session.Begin())
		commits := session.ProduceSync(ctx, copies...).FirstErr() == nil && number%7 != 0
		if worker.Must(session.End(ctx, kgo.TransactionEndTry(commits))) {
			fmt.Println("committed")
		} else {
			fmt.Println("aborted")
		}
		number++
	}
}
