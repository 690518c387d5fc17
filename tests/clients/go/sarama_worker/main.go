// The worker for sarama.
package main

import (
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"
	"time"

	. "clienttests/worker"

	"github.com/IBM/sarama"
)

func main() { Main(produce, consume, administer) }

func produce(job Job) {
	producer := Must(sarama.NewSyncProducer(job.Brokers, nil))
	Check(producer.SendMessages(Input(func(key, value []byte) *sarama.ProducerMessage {
		return &sarama.ProducerMessage{
			Topic: job.Topic, Key: sarama.ByteEncoder(key), Value: sarama.ByteEncoder(value),
		}
	})))
	Check(producer.Close())
}

type printer struct{}

func (printer) Setup(sarama.ConsumerGroupSession) error   { return nil }
func (printer) Cleanup(sarama.ConsumerGroupSession) error { return nil }

func (printer) ConsumeClaim(session sarama.ConsumerGroupSession, claim sarama.ConsumerGroupClaim) error {
	for {
		select {
		case message, open := <-claim.Messages():
			if !open {
				return nil
			}
			Print(message.Partition, message.Offset, message.Value)
			session.MarkMessage(message, "")
		case <-session.Context().Done():
			return nil
		}
	}
}

func consume(job Job) {
	config := sarama.NewConfig()
	config.Consumer.Offsets.Initial = sarama.OffsetOldest
	group := Must(sarama.NewConsumerGroup(job.Brokers, job.Group, config))
	for job.Err() == nil {
		if err := group.Consume(job, []string{job.Topic}, printer{}); err != nil {
			log.Print(err)
			time.Sleep(100 * time.Millisecond)
		}
	}
	Check(group.Close())
}

func administer(job Job) {
	admin := Must(sarama.NewClusterAdmin(job.Brokers, nil))
	defer admin.Close()
	Check(admin.CreateTopic(job.Scratch, &sarama.TopicDetail{NumPartitions: 3, ReplicationFactor: 1}, false))
	fmt.Println("partitions", Must(admin.ListTopics())[job.Scratch].NumPartitions)
	fmt.Println("groups", strings.Join(slices.Sorted(maps.Keys(Must(admin.ListConsumerGroups()))), " "))
	description := Must(admin.DescribeConsumerGroups([]string{job.Group}))[0]
	fmt.Println("state", description.State)
	fmt.Println("members", len(description.Members))
	var committed int64
	for partition := range Must(admin.DescribeTopics([]string{job.Topic}))[0].Partitions {
		wanted := map[string][]int32{job.Topic: {int32(partition)}}
		offsets := Must(admin.ListConsumerGroupOffsets(job.Group, wanted))
		committed += offsets.GetBlock(job.Topic, int32(partition)).Offset
	}
	fmt.Println("committed", committed)
	Check(admin.DeleteConsumerGroup(job.RetiredGroup))
	Check(admin.DeleteTopic(job.Scratch))
}
