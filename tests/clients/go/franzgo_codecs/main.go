// BOOTSTRAP TOPIC CODEC produces each line of standard input with that codec.
// BOOTSTRAP TOPIC prints the codec in which each record is stored.
package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	. "clienttests/worker"

	"github.com/twmb/franz-go/pkg/kgo"
)

// In the order of their numbers.
var names = []string{"none", "gzip", "snappy", "lz4", "zstd"}
var codecs = []kgo.CompressionCodec{kgo.NoCompression(), kgo.GzipCompression(),
	kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression()}

func produce(seed kgo.Opt, topic, codec string) {
	client := Must(kgo.NewClient(seed, kgo.DefaultProduceTopic(topic), kgo.ProducerLinger(time.Second),
		kgo.ProducerBatchCompression(codecs[slices.Index(names, codec)])))
	var records []*kgo.Record
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		records = append(records, kgo.StringRecord(lines.Text()))
	}
	Check(client.ProduceSync(context.Background(), records...).FirstErr())
}

func printCodecs(seed kgo.Opt, topic string) {
	client := Must(kgo.NewClient(seed, kgo.ConsumeTopics(topic)))
	for next, end := int64(0), int64(1); next < end; {
		fetches := client.PollFetches(context.Background())
		Check(fetches.Err())
		fetches.EachPartition(func(partition kgo.FetchTopicPartition) {
			end = partition.HighWatermark
			for _, record := range partition.Records {
				fmt.Println(names[record.Attrs.CompressionType()])
				next = record.Offset + 1
			}
		})
	}
}

func main() {
	seed, topic := kgo.SeedBrokers(os.Args[1]), os.Args[2]
	if len(os.Args) > 3 {
		produce(seed, topic, os.Args[3])
	} else {
		printCodecs(seed, topic)
	}
}
