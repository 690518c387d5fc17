// Package worker is the command line that tests/harness/workers.py describes.
package worker

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"strings"
	"syscall"
)

// Job is what the command line asks for. Its context ends at SIGTERM.
type Job struct {
	context.Context
	Brokers               []string
	Topic, Group          string
	Scratch, RetiredGroup string
}

// Main runs the role that the command line names.
func Main(produce, consume, administer func(Job)) {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	job := Job{Context: ctx, Brokers: strings.Split(os.Args[2], ","), Topic: os.Args[3]}
	job.Group = os.Args[len(os.Args)-1]
	job.Scratch, job.RetiredGroup = job.Topic+"-scratch", job.Group+"-retired"
	roles := map[string]func(Job){"produce": produce, "consume": consume, "administer": administer}
	roles[os.Args[1]](job)
}

// Input makes a library's own message from each line of standard input.
func Input[Message any](build func(key, value []byte) Message) (messages []Message) {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		key, value, _ := strings.Cut(lines.Text(), ":")
		messages = append(messages, build([]byte(key), []byte(value)))
	}
	return messages
}

// Print reports one consumed record.
func Print(partition int32, offset int64, value []byte) {
	fmt.Printf("%d %d %s\n", partition, offset, value)
}

// Check ends the program on an error.
func Check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

// Must is Check for calls that also return a value.
func Must[Value any](value Value, err error) Value {
	Check(err)
	return value
}
