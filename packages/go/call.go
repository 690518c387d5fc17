package muster

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Error is a call that the broker refused.
type Error struct {
	Status int    `json:"-"`
	Reason string `json:"error"`
}

func (e *Error) Error() string { return e.Reason }

// Its own transport, since tests replace the default one and that one uses proxies.
var client = http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

var inMilliseconds = json.JoinOptions(
	json.WithMarshalers(json.MarshalToFunc(func(out *jsontext.Encoder, span time.Duration) error {
		return out.WriteToken(jsontext.Int(span.Milliseconds()))
	})),
	json.WithUnmarshalers(json.JoinUnmarshalers(
		fromMilliseconds(time.UnixMilli),
		fromMilliseconds(func(ms int64) time.Duration { return time.Duration(ms) * time.Millisecond }),
	)),
)

func fromMilliseconds[T any](convert func(int64) T) *json.Unmarshalers {
	return json.UnmarshalFromFunc(func(in *jsontext.Decoder, value *T) error {
		var ms *int64
		err := json.UnmarshalDecode(in, &ms)
		if ms != nil {
			*value = convert(*ms)
		}
		return err
	})
}

// Call makes any control call, and returns a refusal as an [*Error]. The parameters go as JSON.
// The reply is a pointer to decode the JSON into, a *string for the text as it came, or nil.
func (p *Process) Call(ctx context.Context, method, path string, parameters, reply any) error {
	var body bytes.Buffer
	if parameters != nil {
		if err := json.MarshalWrite(&body, parameters, inMilliseconds); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, p.Control+path, &body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if p.Token != "" {
		request.Header.Set("Authorization", "Bearer "+p.Token)
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode >= 300 {
		refusal := &Error{Status: response.StatusCode, Reason: string(content)}
		json.Unmarshal(content, refusal) // What is not JSON stays whole.
		return refusal
	}
	switch text := reply.(type) {
	case nil:
		return nil
	case *string:
		*text = string(content)
		return nil
	}
	return json.Unmarshal(content, reply, inMilliseconds)
}

func route(segments ...any) string {
	path := "/v1"
	for _, segment := range segments {
		path += "/" + url.PathEscape(fmt.Sprint(segment))
	}
	return path
}

// Report is what a failed test shows: every group's explanation, and the log.
func (p *Process) Report() string {
	var text strings.Builder
	if err := p.explainAll(&text); err != nil {
		fmt.Fprintf(&text, "The broker does not answer: %v\n", err)
	}
	return text.String() + "The broker's log:\n" + p.Log()
}

func (p *Process) explainAll(out io.Writer) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var groups []GroupSummary
	if err := p.Call(ctx, "GET", route("groups"), nil, &groups); err != nil {
		return err
	}
	for _, group := range groups {
		var explanation Explanation
		path := route("groups", group.Group, "explanation")
		if err := p.Call(ctx, "GET", path, nil, &explanation); err != nil {
			return err
		}
		fmt.Fprintf(out, "Group %q:\n%v\n", group.Group, explanation)
	}
	return nil
}

// String tells it as `muster explain` does.
func (e Explanation) String() string {
	var text strings.Builder
	for _, rebalance := range e.Rebalances {
		fmt.Fprintln(&text, rebalance.Sentence)
	}
	fmt.Fprintf(&text, "\n%s\n%s\n", e.Status, e.Totals)
	return strings.TrimPrefix(text.String(), "\n")
}
