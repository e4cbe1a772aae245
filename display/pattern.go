package display

import (
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/internal/why/pattern"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// twig is a vertex of a drawn pattern.
type twig struct {
	pattern.Branch
	Below       []twig
	First, Last bool // among its siblings
}

// The tree grows to the right. Each twig draws its own part of the line that joins its siblings.
var patternHTML = markup.Template[twig](`
	{{define "twig"}}
		<span style="display:flex;align-items:flex-start">
			{{if or .Name .Word}}
				<span style="@box;@surface;margin:3px 0;padding:1px 8px">{{with .Name}}<b>{{.}}</b>{{end}}{{with .Word}}<i>{{.}}</i>{{end}}</span>{{" "}}
			{{end}}
			{{if eq .Test "?" "*"}}
				<span style="@box;border:1px dashed @grey;border-radius:12px;margin:3px 6px 3px {{if or .Name .Word}}6{{else}}0{{end}}px;padding:1px 8px">
					<b>{{.Test}}</b></span>{{" "}}
				<i style="@muted;margin:5px 0">{{if eq .Test "?"}}any value{{else}}any other members{{end}}</i>
			{{else if .Test}}<span style="@mono;margin:5px 8px;white-space:pre">{{.Test}}</span>{{end}}
			{{if .Below}}
				<div style="flex:none;width:14px;height:14px;border-bottom:1px solid @grey"></div>
				<blockquote style="@indent">{{range .Below}}
					<div style="display:flex;align-items:flex-start{{if not (or .First .Last)}};border-left:1px solid @grey{{end}}">
						{{if and .First (not .Last)}}<div style="align-self:stretch;margin-top:14px;border-left:1px solid @grey"></div>
						{{else if and .Last (not .First)}}<div style="height:15px;border-left:1px solid @grey"></div>{{end}}
						{{if .Descendant}}
							<span style="flex:none;height:13px;padding:0 8px;font-size:10px;line-height:12px;color:@blue;border-bottom:3px double @blue">any depth</span>{{" "}}
						{{else}}<div style="flex:none;width:14px;height:14px;border-bottom:1px solid @grey"></div>{{end}}
						{{template "twig" .}}
					</div>
				{{end}}</blockquote>
			{{end}}
		</span>
	{{end}}
	<div style="@scroll;white-space:nowrap;line-height:19px">{{template "twig" .}}</div>`)

func tree(t *pattern.Tree) (bundle, error) {
	if err := t.Err(); err != nil {
		return nil, err
	}
	return markup.Fit(func(room markup.Room) (bundle, error) {
		left := room.For(256, 8)
		kept := trim(t.Outline(), &left, room)
		return bundle{markup.Plain: kept.String(), markup.Rich: markup.Page(patternHTML(twigOf(kept)))}, nil
	})
}

// trim keeps the first vertices of a pattern, and says where it leaves some out.
func trim(b pattern.Branch, left *int, room markup.Room) pattern.Branch {
	all := b.Branches
	b.Name, b.Test, b.Branches = markup.Name(b.Name, 60), markup.Clip(b.Test, room.For(200, 60)), nil
	for i, below := range all {
		if *left--; *left < 0 {
			b.Branches = append(b.Branches, pattern.Branch{Word: wording.Counted(len(all)-i, "more part") + " not shown"})
			break
		}
		b.Branches = append(b.Branches, trim(below, left, room))
	}
	return b
}

func twigOf(b pattern.Branch) twig {
	t := twig{Branch: b}
	for i, below := range b.Branches {
		next := twigOf(below)
		next.First, next.Last = i == 0, i == len(b.Branches)-1
		t.Below = append(t.Below, next)
	}
	return t
}
