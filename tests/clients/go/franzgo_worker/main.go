// The worker for franz-go.
package main

import (
	"fmt"
	"log"
	"strings"

	. "clienttests/worker"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
)

func main() { Main(produce, consume, administer) }

func connect(job Job, options ...kgo.Opt) *kgo.Client {
	return Must(kgo.NewClient(append(options, kgo.SeedBrokers(job.Brokers...))...))
}

func produce(job Job) {
	client := connect(job, kgo.DefaultProduceTopic(job.Topic))
	defer client.Close()
	Check(client.ProduceSync(job, Input(kgo.KeySliceRecord)...).FirstErr())
}

func consume(job Job) {
	client := connect(job, kgo.ConsumerGroup(job.Group), kgo.ConsumeTopics(job.Topic))
	defer client.Close()
	for job.Err() == nil {
		fetches := client.PollFetches(job)
		fetches.EachError(func(_ string, _ int32, err error) { log.Print(err) })
		for record := range fetches.RecordsAll() {
			Print(record.Partition, record.Offset, record.Value)
		}
	}
}

func administer(job Job) {
	admin := kadm.NewClient(connect(job))
	defer admin.Close()
	Must(admin.CreateTopic(job, 3, -1, nil, job.Scratch))
	fmt.Println("partitions", len(Must(admin.ListTopics(job, job.Scratch))[job.Scratch].Partitions))
	fmt.Println("groups", strings.Join(Must(admin.ListGroups(job)).Groups(), " "))
	description := Must(admin.DescribeGroups(job, job.Group))[job.Group]
	fmt.Println("state", description.State)
	fmt.Println("members", len(description.Members))
	var committed int64
	Must(admin.FetchOffsets(job, job.Group)).Each(func(offset kadm.OffsetResponse) {
		committed += offset.At
	})
	fmt.Println("committed", committed)
	Must(admin.DeleteGroup(job, job.RetiredGroup))
	Must(admin.DeleteTopic(job, job.Scratch))
}
