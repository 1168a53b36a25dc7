package web

import (
	"fmt"
	"maps"
)

// The size of a task's box and of its cell, in CSS pixels.
const (
	boxWidth, boxHeight   = 232, 76
	cellWidth, cellHeight = 284, 90
)

// graph is the plan as a picture: each task stands to the right of those that it needs.
type graph struct {
	Width, Height int
	Boxes         []box
	Arrows        []arrow
}

type box struct {
	step
	X, Y, Width, Height int
	column, row         int
	// needs holds the boxes that it depends on, directly or not.
	needs map[int]bool
}

type arrow struct {
	From, To, Path string
	Done           bool
}

// layOut takes the tasks in the order that they run. It leaves out arrows that others imply, and gives a long arrow
// a cell of its own in each column that it crosses, so that none passes behind a box.
func layOut(steps []step) *graph {
	g, index, taken := &graph{}, map[string]int{}, map[[2]int]bool{}
	claim := func(column, row int) int {
		for taken[[2]int{column, row}] {
			row++
		}
		taken[[2]int{column, row}] = true
		g.Width, g.Height = max(g.Width, column*cellWidth+boxWidth), max(g.Height, row*cellHeight+boxHeight)
		return row
	}
	for _, s := range steps {
		b := box{step: s, Width: boxWidth, Height: boxHeight, needs: map[int]bool{}}
		direct := g.link(&b, index)
		for n, i := range direct {
			b.column = max(b.column, g.Boxes[i].column+1)
			if n == 0 || g.Boxes[i].row < b.row {
				b.row = g.Boxes[i].row
			}
		}
		b.row = claim(b.column, b.row)
		b.X, b.Y = b.column*cellWidth, b.row*cellHeight
		for _, i := range direct {
			from := g.Boxes[i]
			path, row := fmt.Sprintf("M%d %d", from.X+boxWidth, from.Y+boxHeight/2), from.row
			for column := from.column + 1; column < b.column; column++ {
				next := claim(column, row)
				path, row = path+bend(next-row)+fmt.Sprintf(" h%d", boxWidth), next
			}
			const head = " m-6 -4 l6 4 l-6 4"
			g.Arrows = append(g.Arrows, arrow{from.ID, b.ID, path + bend(b.row-row) + head, from.Result != nil && from.Result.Done()})
		}
		index[s.ID], g.Boxes = len(g.Boxes), append(g.Boxes, b)
	}
	return g
}

// link fills in what b needs, and returns the boxes that it needs through no other.
func (g *graph) link(b *box, index map[string]int) (direct []int) {
	for _, id := range b.Dependencies {
		if i, ok := index[id]; ok {
			maps.Copy(b.needs, g.Boxes[i].needs)
		}
	}
	for _, id := range b.Dependencies {
		if i, ok := index[id]; ok && !b.needs[i] {
			direct, b.needs[i] = append(direct, i), true
		}
	}
	return direct
}

// bend crosses the gap between two columns, going down by some rows.
func bend(rows int) string {
	const straight = 8
	dx, dy := cellWidth-boxWidth-straight, rows*cellHeight
	return fmt.Sprintf(" c%d 0 %d %d %d %d h%d", dx*2/3, dx/3, dy, dx, dy, straight)
}
