package display

// This file has the look that reports and findings share: numbered cards that open with the answer, and the query's graph below them.

import (
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
)

// card is an explanation or a finding.
type card struct {
	Class, Group     string // of one group, a trusted page opens one card at a time
	Number           int
	Open             bool
	Caveat, Sentence string
	Code, Kind       string
	Effects          *effects
	Body             markup.HTML
}

var cardsHTML = markup.Template[[]card](`{{range .}}{{"\n"}}
	<details class="{{.Class}}"{{with .Group}} name="{{.}}"{{end}}{{if .Open}} open=""{{end}} style="@box;margin-bottom:8px;max-width:860px">
		<summary style="@fold;@surface;padding:7px 10px;border-radius:5px;line-height:1.6;overflow-wrap:break-word">
			<b class="wherefore-number" style="@badge;background-color:{{if eq .Number 1}}@accent{{else}}#6b7078{{end}};margin:0 4px 0 2px">{{.Number}}</b>{{" "}}
			{{with .Caveat}}<b class="wherefore-caveat" style="@blamed;padding:1px 6px;border:1px solid @accent;border-radius:4px">{{.}}.</b> {{end}}
			<b style="white-space:pre-wrap">{{.Sentence}}</b>
			{{with .Code}} <code style="@inline">{{.}}</code>{{end}}
			{{with .Kind}} <span style="@mono;@muted;white-space:nowrap">{{.}}</span>{{end}}
			{{with .Effects}} <span style="@mono;white-space:nowrap;margin-left:6px">
				<span title="Rows added" style="@added;padding:1px 5px;border-radius:4px">+{{.Added}}</span>{{" "}}
				<span title="Rows removed" style="{{if .Removes}}@removed{{else}}@muted{{end}};padding:1px 5px;border-radius:4px">−{{.Removed}}</span>
			</span>{{end}}
		</summary>
		<div style="padding:0 12px 10px;border-top:@rule">{{.Body}}</div>
	</details>
{{end}}`)

var remarksHTML = markup.Template[[]string](`{{range .}}<div style="@remark">{{.}}</div>{{end}}`)

// section is a part of a view under a heading.
type section struct {
	Heading string
	Body    markup.HTML
}

var sectionsHTML = markup.Template[[]section](`{{range .}}{{"\n"}}
	<div style="margin-top:12px"><div style="margin-bottom:4px;overflow-wrap:break-word"><b>{{.Heading}}</b></div>{{.Body}}</div>
{{end}}`)
