package implement

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pullwright/pullwright/internal/model"
	"github.com/pullwright/pullwright/internal/record"
	"github.com/pullwright/pullwright/internal/settings"
	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
	"github.com/pullwright/pullwright/pipeline/internal/policy"
	"github.com/pullwright/pullwright/pipeline/internal/prompt"
	"github.com/pullwright/pullwright/pipeline/internal/view"
)

// cutOffBytes is how much of a reply that was cut off stays in the conversation. The rest would only fill the context.
const cutOffBytes = 400

// conversation is what a task and the model have said to each other. It only grows, until the context is full.
// A copy goes on by itself.
type conversation struct {
	number  int
	opening string
	turns   []model.Turn
	// reply is the model's latest, which the next message answers.
	reply  string
	reader view.Reader
	// lookTurns counts the replies that looked since the last commit, and advised the tokens of advice.
	lookTurns, advised int
}

func (c *conversation) holds(section string) bool {
	return strings.Contains(c.opening, section) || slices.ContainsFunc(c.turns, func(t model.Turn) bool { return strings.Contains(t.Answer, section) })
}

// question is a call for code, without its text.
func (j *job) question(attempt, candidate, turn int) ask.Question {
	key := fmt.Sprintf("coder/%s/attempt%d/candidate%d", j.task.ID, attempt, candidate)
	if turn > 1 {
		key += fmt.Sprintf("/turn%d", turn)
	}
	return ask.Question{Key: key, Role: settings.RoleCoder}
}

// question is the draft's next call, without its text.
func (d *draft) question(what string) ask.Question {
	q := d.job.question(len(d.past)+1, d.draw.Number, d.calls+1)
	if d.draw.Number > 1 {
		what += fmt.Sprintf(" (candidate %d)", d.draw.Number)
	}
	q.What, q.Escalate, q.Draw, q.Hotter = d.task.ID+": "+what, d.move.Escalated, d.draw.Seed, d.draw.Hotter
	q.Correction = d.failed != nil || d.review != ""
	return q
}

// room returns the tokens that q leaves for more, and those that the conversation has left for advice. Advice depends on
// the machine, so its share is set aside whether it is used or not: the code is then shown alike on every machine.
func (d *draft) room(ctx context.Context, q ask.Question) (room, advice int, err error) {
	profile, err := d.asker.Profile(ctx, q)
	if err != nil {
		return 0, 0, err
	}
	room, _, err = d.asker.Room(ctx, q)
	advice = profile.Window/12 - d.talk.advised
	return room - advice, advice, err
}

// compose adds a message to the conversation, and returns the call. With no message, it is the attempt's first, which
// tells of the last attempt. Where no conversation goes on, or the context is nearly full, a new one opens.
func (d *draft) compose(ctx context.Context, what string, message prompt.Fill) (ask.Question, error) {
	q := d.question(what)
	d.begin(&q)
	d.talk.reader.Tree = d.tree
	if d.talk.opening != "" {
		next := q
		next.Prompt, next.Turns = d.talk.opening, append(slices.Clip(d.talk.turns), model.Turn{Reply: d.talk.reply})
		room, advice, err := d.room(ctx, next)
		if err != nil {
			return q, err
		}
		if room >= min(d.run.Settings.Limits.FileTokens/2, advice+d.talk.advised) {
			answer := &next.Turns[len(next.Turns)-1].Answer
			if message != nil {
				*answer = message(room)
			} else {
				*answer, err = d.nextMessage(ctx, q.Key, room, advice)
			}
			if err != nil || text.Tokens(*answer) <= room+advice {
				d.talk.turns = next.Turns
				return next, err
			}
		}
	}
	return d.open(ctx, q, message)
}

// open starts a conversation. Its first message leaves a part of the context for what follows.
func (d *draft) open(ctx context.Context, q ask.Question, message prompt.Fill) (ask.Question, error) {
	d.talk = conversation{number: d.talk.number + 1, reader: view.NewReader(d.index, d.tree), lookTurns: d.talk.lookTurns}
	room, advice, err := d.room(ctx, q)
	if err != nil {
		return q, err
	}
	share := room * 7 / 8
	if message != nil && d.calls > 0 { // the message may be what the model asked to read
		share = room / 2
	}
	if q.Prompt, err = d.firstMessage(ctx, q.Key, share, advice); err == nil && message != nil {
		q.Prompt += message(room + d.talk.advised - text.Tokens(q.Prompt))
	}
	d.talk.opening = q.Prompt
	return q, err
}

var errNotRecorded = errors.New("the record lacks a call of an earlier attempt")

// say sends a message, as compose makes it, and notes the reply.
func (d *draft) say(ctx context.Context, what string, message prompt.Fill) (record.Call, error) {
	if d.recalling && !d.recorded(d.question("").Key) {
		return record.Call{}, errNotRecorded
	}
	q, err := d.compose(ctx, what, message)
	if err != nil {
		return record.Call{}, err
	}
	call, err := d.asker.Text(ctx, q)
	d.calls, d.talk.reply = d.calls+1, call.Reply
	if call.Ending != model.Complete {
		d.talk.reply = text.Shorten(call.Reply, cutOffBytes)
	}
	return call, err
}

func (j *job) recorded(key string) bool {
	return slices.ContainsFunc(j.run.Record.Calls, func(c record.Call) bool { return c.Key == key })
}

// recall builds the last attempt's conversation again, in a process that did not have it, by going through its recorded
// replies. It returns nil if they do not give that conversation, as after a change of settings.
func (j *job) recall(ctx context.Context) (*conversation, error) {
	attempts := j.result.Attempts
	var talk *conversation
	for i, attempt := range attempts {
		if attempt.Conversation == 0 {
			continue
		}
		teller := *j
		if attempt.Strategy != record.ForReview {
			teller.review = ""
		}
		move, err := teller.nextMove(ctx, attempts[:i])
		if err != nil || move.Action != policy.Ask {
			return nil, err
		}
		d, err := teller.newDraft(attempts[:i], move, talk)
		if err != nil {
			return nil, err
		}
		if chosen := slices.IndexFunc(attempt.Candidates, func(c record.Candidate) bool { return c.Chosen }); chosen >= 0 {
			d.draw.Number = attempt.Candidates[chosen].Number
		}
		d.recalling = true
		if err := d.write(ctx); errors.Is(err, errNotRecorded) {
			return nil, nil
		} else if _, refused := errors.AsType[*refusal](err); err != nil && !refused {
			return nil, err
		}
		talk = &d.talk
	}
	return talk, nil
}
