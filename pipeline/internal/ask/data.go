package ask

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/edit"
	"github.com/pullwright/pullwright/pipeline/internal/skill"
)

// ErrUnusable means that a model answered, again and again, with nothing that could be used.
var ErrUnusable = errors.New("gave no usable reply")

// Data asks for JSON, and again while the reply is cut off, malformed or refused by check, which may be nil.
// Recorded failures are passed over for free, so a resumed run gets new tries.
func Data[T any](ctx context.Context, a *Asker, q Question, check func(*T) error) (T, error) {
	value, _, err := DataReply(ctx, a, q, check)
	return value, err
}

// DataReply is Data that also returns the reply as the model wrote it, for the conversation's next turn.
func DataReply[T any](ctx context.Context, a *Asker, first Question, check func(*T) error) (T, string, error) {
	var none T
	if written, id, err := a.execute(ctx, first); err != nil {
		return none, "", err
	} else if written != nil {
		said, _ := json.Marshal(written) // it was JSON already
		value, fault, err := take(ctx, a, first, string(said), check)
		if fault != nil {
			err = &skill.Fault{ID: id, Reason: fmt.Sprintf("wrote what the %s cannot use: %v", first.Role, fault)}
		}
		return value, string(said), err
	}
	q := first
	for try, left := 0, a.run.Settings.Limits.Retries; ; try++ {
		q.Key, q.Draw = fmt.Sprintf("%s/%d", first.Key, try+1), try
		if _, known := a.recorded(q.Key); !known {
			left--
		}
		var value T
		call, err := a.Text(ctx, q)
		if err != nil {
			return value, "", err
		}
		fault := Incomplete(call.Ending)
		if fault == nil {
			if value, fault, err = take(ctx, a, q, call.Reply, check); err != nil || fault == nil {
				return value, call.Reply, err
			}
		}
		if _, rejected := errors.AsType[*rejection](fault); rejected && left == 0 { // nothing may stand in for what a skill forbids
			return value, "", fmt.Errorf("no reply of the %s, %s, could be used, as %w: mend the skill, or choose another model", q.Role, call.Model, fault)
		}
		if left == 0 {
			return value, "", fmt.Errorf("the %s, %s, %w (%w): choose another model, or raise limits.data_tokens if its replies are cut off",
				q.Role, call.Model, ErrUnusable, fault)
		}
		q = first.endingWith(fmt.Sprintf("Your last reply could not be used: %v. Send short, complete JSON (try %d).\n", fault, try+2))
	}
}

// take reads a reply, as q's skills leave it. fault is why it cannot be used, and err ends the run.
func take[T any](ctx context.Context, a *Asker, q Question, reply string, check func(*T) error) (value T, fault, err error) {
	var fields skill.Reply
	if decode(reply, &fields) == nil && needsVetting(q, fields) {
		document, err := a.vet(ctx, q, fields)
		if _, rejected := errors.AsType[*rejection](err); rejected {
			return value, err, nil
		} else if err != nil {
			return value, nil, err
		}
		reply = string(document)
	}
	if fault = decode(reply, &value); fault == nil && check != nil {
		fault = check(&value)
	}
	return value, fault, nil
}

// endingWith adds a note to q's last message, so that the server has read all that comes before it.
func (q Question) endingWith(note string) Question {
	if len(q.Turns) == 0 {
		q.Prompt += note
		return q
	}
	q.Turns = slices.Clone(q.Turns)
	last := &q.Turns[len(q.Turns)-1]
	last.Answer = strings.TrimRight(last.Answer, "\n") + "\n\n" + note
	return q
}

// Incomplete says why a reply with this ending cannot be used, if it cannot.
func Incomplete(ending string) error {
	switch ending {
	case model.Complete:
		return nil
	case model.Repeating:
		return errors.New("the reply repeated itself without end")
	default:
		return errors.New("the reply was cut off at the length limit")
	}
}

// decode reads the first JSON object: servers that ignore the schema add reasoning, prose or a fence.
func decode(reply string, value any) error {
	if !json.Valid([]byte(reply)) { // older records hold it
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
