// Sends a record and reads it back: BOOTSTRAP TOPIC AUTHORITY MECHANISM USER PASSWORD.
// An empty AUTHORITY means no TLS, and an empty MECHANISM no SASL.
package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

	"clienttests/worker"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"
)

func main() {
	bootstrap, topic, authority, mechanism := os.Args[1], os.Args[2], os.Args[3], os.Args[4]
	user, password := os.Args[5], os.Args[6]
	options := []kgo.Opt{kgo.SeedBrokers(bootstrap), kgo.ConsumeTopics(topic), kgo.ConsumerGroup(topic)}
	if authority != "" {
		trusted := x509.NewCertPool()
		trusted.AppendCertsFromPEM(worker.Must(os.ReadFile(authority)))
		options = append(options, kgo.DialTLSConfig(&tls.Config{RootCAs: trusted}))
	}
	if mechanism != "" {
		options = append(options, kgo.SASL(map[string]sasl.Mechanism{
			"PLAIN":         plain.Auth{User: user, Pass: password}.AsMechanism(),
			"SCRAM-SHA-256": scram.Auth{User: user, Pass: password}.AsSha256Mechanism(),
			"SCRAM-SHA-512": scram.Auth{User: user, Pass: password}.AsSha512Mechanism(),
		}[mechanism]))
	}
	client := worker.Must(kgo.NewClient(options...))
	defer client.Close()
	ctx := context.Background()
	worker.Check(client.Ping(ctx))
	worker.Check(client.ProduceSync(ctx, &kgo.Record{Topic: topic, Value: make([]byte, 500_000)}).FirstErr())
	fmt.Println("read", len(client.PollFetches(ctx).Records()[0].Value))
}
