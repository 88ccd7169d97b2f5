package vet

import (
	"go/ast"
	"go/token"
	"strings"
)

// directive, followed by a reason, silences the line that it ends, or the next
// line if it stands alone.
const directive = "//lockstep:ignore"

type line struct {
	file   *token.File
	number int
}

func (b *builder) lineOf(pos token.Pos) line {
	return line{b.fset.File(pos), b.fset.PositionFor(pos, false).Line}
}

func (b *builder) isSilenced(pos token.Pos) bool {
	return len(b.silenced) > 0 && b.silenced[b.lineOf(pos)]
}

func (b *builder) readComments(file *ast.File) {
	var code map[line]bool
	for _, group := range file.Comments {
		for _, comment := range group.List {
			words := strings.Fields("//" + strings.TrimSpace(strings.TrimPrefix(comment.Text, "//")))
			if words[0] != directive {
				continue
			}
			if len(words) == 1 {
				b.report(b.node(always, global), comment.Pos(), fault{}, "%s needs a reason after it", directive)
				continue
			}
			if code == nil {
				code = b.linesWithCode(file)
			}
			target := b.lineOf(comment.Pos())
			if !code[target] {
				target = b.lineOf(group.End())
				target.number++
			}
			b.silenced[target] = true
		}
	}
}

func (b *builder) linesWithCode(file *ast.File) map[line]bool {
	lines := map[line]bool{}
	for x := range ast.Preorder(file) {
		switch x.(type) {
		case *ast.Comment, *ast.CommentGroup:
		default:
			lines[b.lineOf(x.Pos())], lines[b.lineOf(x.End())] = true, true
		}
	}
	return lines
}
