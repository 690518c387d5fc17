// A franz-go consumer that lets the broker assign. It takes the worker's consume command line.
package main

import (
	"log"

	. "clienttests/worker"

	"github.com/twmb/franz-go/pkg/kgo"
)

func main() { Main(nil, consume, nil) }

func consume(job Job) {
	client := Must(kgo.NewClient(kgo.SeedBrokers(job.Brokers...), kgo.ServerSideBalancer(),
		kgo.ConsumerGroup(job.Group), kgo.ConsumeTopics(job.Topic)))
	defer client.Close()
	for job.Err() == nil {
		fetches := client.PollFetches(job)
		fetches.EachError(func(_ string, _ int32, err error) { log.Print(err) })
		fetches.EachRecord(func(got *kgo.Record) { Print(got.Partition, got.Offset, got.Value) })
	}
}
