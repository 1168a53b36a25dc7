// Package llm holds the old names of package model, until their last users have moved.
package llm

import "github.com/pullwright/pullwright/internal/model"

//revive:disable:exported Package model describes these.

type (
	Server  = model.Server
	Request = model.Request
	Reply   = model.Reply
	Piece   = model.Piece
	Turn    = model.Turn
	Message = model.Message
	Profile = model.Profile
	Facts   = model.Facts
	Loaded  = model.Loaded
)

const (
	Complete  = model.Complete
	CutOff    = model.CutOff
	Repeating = model.Repeating
)
