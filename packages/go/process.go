// Package muster starts a Kafka-compatible broker for a test, and controls it.
//
//	broker := muster.Start(t, "--topic", "orders:3")
//	startMyConsumers(broker.Bootstrap)
//	broker.Wait("billing", muster.Condition{Members: new(3)})
//
// The program is the one that MUSTER_BINARY names, or muster on PATH.
package muster

import (
	"bufio"
	"cmp"
	"encoding/json/v2"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

var defaultOptions = []string{"--memory", "--port", "0"}

// For a broker that should answer or stop at once.
const patience = 10 * time.Second

const howToGetOne = `Run "make && sudo make install" in muster's source tree, ` +
	"or set MUSTER_BINARY to a muster that was built for this system"

// The collector would close the pipe of a Process that nothing refers to, and so stop its broker.
var running sync.Map

// Process is a running broker that belongs to no test. It ends with Stop, or with this process.
type Process struct {
	Ready

	command  *exec.Cmd
	lifeline io.Closer // The broker stops when this closes.

	mutex    sync.Mutex
	logFile  *os.File // Already unlinked, so a killed test leaves nothing. Nil after Stop.
	finalLog string
}

// Launch starts a broker for several tests to share, as in TestMain. Each takes it with
// [Process.For]. Options are those of the command line.
func Launch(options ...string) (*Process, error) {
	program := cmp.Or(os.Getenv("MUSTER_BINARY"), "muster")
	arguments := slices.Concat(defaultOptions, []string{"--exit-with-stdin"}, options)
	p := &Process{command: exec.Command(program, arguments...)}
	output, err := p.spawn()
	if err != nil {
		return nil, err
	}
	line, _ := bufio.NewReader(output).ReadString('\n')
	if json.Unmarshal([]byte(line), &p.Ready) != nil || p.Bootstrap == "" {
		p.Stop()
		said := strings.TrimSpace(line + p.Log())
		return nil, fmt.Errorf("muster ended with %v: %s", p.command.ProcessState, said)
	}
	running.Store(p, nil)
	return p, nil
}

func (p *Process) spawn() (output io.Reader, err error) {
	if p.logFile, err = os.CreateTemp("", "muster-log-"); err != nil {
		return nil, fmt.Errorf("cannot make muster's log: %w", err)
	}
	defer func() {
		if err != nil {
			p.logFile.Close()
		}
	}()
	if err = os.Remove(p.logFile.Name()); err != nil {
		return nil, err
	}
	p.command.Stderr = p.logFile
	// KAFKA_* variables around a test run configure the application, not this broker.
	p.command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "KAFKA_")
	})
	if p.lifeline, err = p.command.StdinPipe(); err != nil {
		return nil, err
	}
	if output, err = p.command.StdoutPipe(); err != nil {
		return nil, err
	}
	if err = p.command.Start(); err != nil {
		return nil, fmt.Errorf("cannot run muster: %w. %s", err, howToGetOne)
	}
	return output, nil
}

// Stop stops the broker, and waits until it has ended. A second call does nothing.
func (p *Process) Stop() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.logFile == nil {
		return
	}
	running.Delete(p)
	p.lifeline.Close()
	defer time.AfterFunc(patience, func() { p.command.Process.Kill() }).Stop()
	p.command.Wait()
	p.finalLog = p.readLog()
	p.logFile.Close()
	p.logFile = nil
}

// Log is everything that the broker has written to standard error.
func (p *Process) Log() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.logFile == nil {
		return p.finalLog
	}
	return p.readLog()
}

func (p *Process) readLog() string {
	text, _ := io.ReadAll(io.NewSectionReader(p.logFile, 0, math.MaxInt64))
	return string(text)
}
