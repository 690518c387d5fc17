// The worker for segmentio/kafka-go.
package main

import (
	"fmt"
	"log"
	"strings"

	. "clienttests/worker"

	"github.com/segmentio/kafka-go"
)

func main() { Main(produce, consume, administer) }

func produce(job Job) {
	writer := kafka.NewWriter(kafka.WriterConfig{Brokers: job.Brokers, Topic: job.Topic})
	Check(writer.WriteMessages(job, Input(func(key, value []byte) kafka.Message {
		return kafka.Message{Key: key, Value: value}
	})...))
	Check(writer.Close())
}

func consume(job Job) {
	reader := kafka.NewReader(kafka.ReaderConfig{Brokers: job.Brokers, Topic: job.Topic, GroupID: job.Group})
	for job.Err() == nil {
		message, err := reader.FetchMessage(job)
		if err == nil {
			Print(int32(message.Partition), message.Offset, message.Value)
			err = reader.CommitMessages(job, message)
		}
		if err != nil {
			log.Print(err)
		}
	}
	Check(reader.Close())
}

func administer(job Job) {
	client := &kafka.Client{Addr: kafka.TCP(job.Brokers...)}
	scratch := []kafka.TopicConfig{{Topic: job.Scratch, NumPartitions: 3, ReplicationFactor: 1}}
	Check(Must(client.CreateTopics(job, &kafka.CreateTopicsRequest{Topics: scratch})).Errors[job.Scratch])
	partitions := Must(kafka.LookupPartitions(job, "tcp", job.Brokers[0], job.Scratch))
	fmt.Println("partitions", len(partitions))

	var groups []string
	for _, group := range Must(client.ListGroups(job, &kafka.ListGroupsRequest{})).Groups {
		groups = append(groups, group.GroupID)
	}
	fmt.Println("groups", strings.Join(groups, " "))
	description := Must(client.DescribeGroups(job, &kafka.DescribeGroupsRequest{GroupIDs: []string{job.Group}})).Groups[0]
	fmt.Println("state", description.GroupState)
	fmt.Println("members", len(description.Members))

	var committed int64
	for _, offset := range Must(client.OffsetFetch(job, &kafka.OffsetFetchRequest{GroupID: job.Group})).Topics[job.Topic] {
		committed += offset.CommittedOffset
	}
	fmt.Println("committed", committed)
	Must(client.DeleteGroups(job, &kafka.DeleteGroupsRequest{GroupIDs: []string{job.RetiredGroup}}))
	Must(client.DeleteTopics(job, &kafka.DeleteTopicsRequest{Topics: []string{job.Scratch}}))
}
