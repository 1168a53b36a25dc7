package ask

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pullwright/pullwright/internal/llm"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
)

// ErrUnusable means that a model answered, again and again, with nothing that could be used.
var ErrUnusable = errors.New("gave no usable reply")

// Data asks for JSON, and again while the reply is cut off, malformed or refused by check, which may be nil.
// Recorded failures are passed over for free, so a resumed run gets new tries.
func Data[T any](ctx context.Context, a *Asker, q Question, check func(*T) error) (T, error) {
	key, prompt := q.Key, q.Prompt
	for try, left := 0, a.run.Settings.Limits.Retries; ; try++ {
		q.Key, q.Draw = fmt.Sprintf("%s/%d", key, try+1), try
		if _, known := a.recorded(q.Key); !known {
			left--
		}
		var value T
		call, err := a.Text(ctx, q)
		if err != nil {
			return value, err
		}
		fault := Incomplete(call.Ending)
		if fault == nil {
			fault = decode(call.Reply, &value)
		}
		if fault == nil && check != nil {
			fault = check(&value)
		}
		if fault == nil {
			return value, nil
		}
		if left == 0 {
			return value, fmt.Errorf("the %s, %s, %w (%w): choose another model, or raise limits.data_tokens if its replies are cut off",
				q.Role, call.Model, ErrUnusable, fault)
		}
		q.Prompt = prompt + fmt.Sprintf("Your last reply could not be used: %v. Send short, complete JSON.\n", fault)
	}
}

// Incomplete says why a reply with this ending cannot be used, if it cannot.
func Incomplete(ending string) error {
	switch ending {
	case llm.Complete:
		return nil
	case llm.Repeating:
		return errors.New("the reply repeated itself without end")
	default:
		return errors.New("the reply was cut off at the length limit")
	}
}

// decode reads the first JSON object: servers that ignore the schema add reasoning, prose or a fence.
func decode(reply string, value any) error {
	if !json.Valid([]byte(reply)) {
		reply = edit.StripReasoning(reply)
	}
	_, rest, found := strings.Cut(reply, "{")
	if !found {
		return errors.New("the reply holds no JSON object")
	}
	if err := json.NewDecoder(strings.NewReader("{" + rest)).Decode(value); err != nil {
		return fmt.Errorf("the reply is not the JSON asked for: %s", text.Line(err.Error(), 160))
	}
	return nil
}

// Lines is a list of one-line texts from a model, which may send a lone string for it.
type Lines []string

// UnmarshalJSON drops empty and repeated items.
func (l *Lines) UnmarshalJSON(data []byte) error {
	items := make([]string, 1)
	if json.Unmarshal(data, &items[0]) != nil {
		if err := json.Unmarshal(data, &items); err != nil {
			return err
		}
	}
	seen := map[string]bool{"": true}
	for _, item := range items {
		if item = text.Line(item, 600); !seen[item] {
			seen[item] = true
			*l = append(*l, item)
		}
	}
	return nil
}
