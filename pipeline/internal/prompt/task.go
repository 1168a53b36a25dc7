package prompt

import (
	"fmt"
	"strings"

	"github.com/pullwright/pullwright/internal/text"
	"github.com/pullwright/pullwright/pipeline/internal/ask"
)

// Code is what a task's first message shows of the repository, most needed first. Any may be nil.
type Code struct {
	// Files are the task's own. Named are the other definitions that the request, the plan or an error names.
	Files, Named Fill
	// Earlier is what the tasks before this one wrote. Looked is what the planner or an earlier conversation looked up.
	Earlier, Looked     Fill
	Callers, TestSample Fill
}

// Job is what a task asks of the model.
type Job struct {
	Title, Description string
	// Later, for a test that is written first, describes the work that will make it pass.
	Later          []string
	Change, Create []string
	Skills         string
	TestCommand    string
	// Forms says how to send edits.
	Forms string
	// Function, if set, is the one stub to write. Head is its start, unless the reply is begun with that.
	Function, Head string
	// Looks offers the look-ups and CANNOT.
	Looks bool
	// Comment offers ANSWER, and Reasons is what the run knows of why the code is as it is.
	Comment bool
	Reasons string
}

// Trouble is what is wrong with the code or with the last reply.
type Trouble struct {
	Failure string
	// Notes go with the failure: likely causes, and the instructions of the check that failed.
	Notes   []string
	Refusal string
	// Idle is set if the refused reply had nothing new in it.
	Idle bool
	// TestFirst is set if the task is a test that is written before its code.
	TestFirst bool
	Review    string
	// Tried has a line for each earlier attempt.
	Tried []string
	// Advice is finished sections, which have a budget of their own.
	Advice string
}

// First is the message that opens a conversation.
func First(statement, rules string, code Code, trouble Trouble, job Job, room int) string {
	closing := ask.Section("Your job", job.text(trouble))
	return Lay(room-text.Tokens(closing),
		Part{Heading: StatementHeading, Text: statement},
		Part{Heading: CodeHeading, Fill: code.Files},
		Part{Heading: "More code", Fill: code.Named},
		Part{Heading: "What earlier tasks wrote", Fill: code.Earlier},
		Part{Heading: "Looked up earlier", Fill: code.Looked},
		Part{Heading: CallersHeading, Fill: code.Callers},
		Part{Heading: "The nearest tests", Fill: code.TestSample},
		Part{Heading: "How this change came about", Fill: func(room int) string { return text.Shorten(job.Reasons, min(room, 2000)) }},
		Part{Heading: "Rules for these files", Text: rules},
		Part{Heading: "What was tried", Text: ask.List(trouble.Tried)},
		Part{Heading: "What fails now", Text: trouble.failure()},
		Part{Heading: "What the review found", Text: trouble.Review},
	) + trouble.Advice + closing
}

func (t Trouble) failure() string {
	if t.Failure == "" {
		return ""
	}
	return lines(append([]string{text.Fence("", t.Failure)}, t.Notes...)...)
}

const lookUps = `To see more code first, reply only with lines like these, and they will be answered:
READ path
READ path name
READ path 120-180
FIND text
USES name
LIST folder
If the task cannot be done as planned, reply: CANNOT: reason`

// Answering says how to answer a reviewer's comment.
const Answering = `If the reviewer asks for a change, make all of it, in whichever files it takes.
If they only ask a question or make a remark, or the code already is as they want it, change nothing, and reply: ANSWER: your answer, from the code and the reasons above
If they do both, send the edits first and the ANSWER last. If it cannot be done, reply: CANNOT: reason`

func (j Job) text(t Trouble) string {
	return lines(
		when(j.Title != "", "Task: "+j.Title), j.Description,
		when(len(j.Later) > 0, "Write only the test. It must fail now, and pass after this later work:\n"+ask.List(j.Later)),
		when(t.Review != "", "That work is done, and is in the code above. Now mend what the review found, and nothing else."),
		when(t.Review == "" && len(t.Tried) > 0 && t.Failure != "", "The code above holds the work so far. Find the cause of the failure, and mend it in a way that was not tried."),
		when(len(j.Change) > 0, "Change: "+strings.Join(j.Change, ", ")),
		when(len(j.Create) > 0, "Create: "+strings.Join(j.Create, ", ")),
		j.TestCommand, j.Skills,
		when(t.Refusal != "", "Your last reply could not be used: "+t.Refusal),
		when(j.Function != "", fmt.Sprintf("Write the complete, working implementation of `%s`.", j.Function)),
		when(j.Head != "", "Reply with one fenced block. It starts:\n"+text.Fence("", j.Head)),
		when(j.Function == "", j.Forms),
		when(j.Looks, lookUps),
		when(j.Comment, Answering),
	)
}

// Next is the message that follows an attempt in its conversation. code shows today's text of what the trouble is about.
func Next(trouble Trouble, code Fill, room int) string {
	job := "Your edits are applied, and a check fails. Find the cause and mend it, in any file. Send only the new edits. " +
		"If the request makes a test's expectation wrong, change that expectation; never weaken a test to fit wrong code."
	if trouble.TestFirst {
		job = "Your test is applied, and does not yet serve. Mend the test and nothing else: it must run the code that the request is about, " +
			"fail now, and pass once the request is done."
	}
	if trouble.Refusal != "" {
		next := "Nothing of it was applied. Send all of its edits again, mended."
		if trouble.Idle {
			next = "Do not send it again. Write the code that is still missing."
		}
		job = "Your last reply could not be used: " + trouble.Refusal + "\n" + next
		trouble.Failure = ""
	}
	closing := ask.Section("Your job", job)
	return Lay(room-text.Tokens(closing),
		Part{Heading: "What fails now", Text: trouble.failure()},
		Part{Heading: "The code as it is now", Fill: code},
	) + trouble.Advice + closing
}

// Answers is the message that follows look-ups. left is how many more replies may look.
func Answers(answers Fill, left, room int) string {
	job := fmt.Sprintf("Send the edits, or look again (%d more at most).", left)
	if left == 0 {
		job = "That was the last look-up. Send the edits now, or reply: CANNOT: reason"
	}
	return Lay(room, Part{Heading: "Answers", Fill: answers}, Part{Heading: "Your job", Text: job})
}

// Missing asks for the planned files that a reply left out.
func Missing(files []string) string {
	return ask.Section("Your job", "Your edits are applied. The task also has "+strings.Join(files, ", ")+
		". Send only the edits for that. If it needs none, reply: DONE")
}

// Again asks anew for one part of an attempt.
func Again(refusal string, try int) string {
	return ask.Section("Your job", fmt.Sprintf("Your last reply could not be used: %s\nNothing of it was applied. Send that part again, mended (try %d).", refusal, try))
}

const tooLong = "The change is too long for one reply, and nothing of the reply that was cut off is applied. "

// Skeleton asks for a new file whose functions have the body stub.
func Skeleton(file, stub string, first bool) string {
	return ask.Section("Your job", fmt.Sprintf("%sWrite only the skeleton of %s, in one fenced block: its imports, constants and types, "+
		"and every function with its signature, a one-line comment and the body `%s`. Keep each function's job small.", when(first, tooLong), file, stub))
}

// Body asks for one function of a skeleton.
func Body(file, name string) string {
	return ask.Section("Your job", fmt.Sprintf("Write the real body of `%s` in %s. Reply with one fenced block that holds only that definition, and any import that it needs.", name, file))
}

// Section asks for the next few edits of a file. Sections count from 1.
func Section(file string, section int, first bool) string {
	job := fmt.Sprintf("That is applied. Send section %d of the edits to %s. After the last, or if none is left, write the line: DONE", section, file)
	if section == 1 {
		job = fmt.Sprintf("%sSend the edits to %s in sections. Send only the first section now: one to three definitions, or a few search and replace blocks. "+
			"You will be asked for the next. After the last, or if it needs none, write the line: DONE", when(first, tooLong), file)
	}
	return ask.Section("Your job", job)
}
