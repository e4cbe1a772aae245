package markup

import "regexp"

// Text takes the page's colour, and surfaces are translucent, so that one look serves light and dark pages. The few
// solid colours are of middle brightness.
const (
	// Grey is for the lines and the text of images, which cannot know the page's colour.
	Grey = "#7b7f85"
	// Accent marks what is at fault, and what falls.
	Accent = "#cf5510"
	// Blue marks what rises.
	Blue = "#2f7ed8"

	rule = "1px solid rgba(128,128,128,.35)"
	mono = "font-family:Menlo,Consolas,monospace;font-size:12px"
)

// MonoWidth is the widest that a character of the style mono is, in pixels.
const MonoWidth = 7.25

// styles holds only properties and values that JupyterLab's sanitizer keeps.
var styles = map[string]string{
	"page":    "font-family:Helvetica,Arial,sans-serif;font-size:13px;line-height:1.45;text-align:left;padding:4px 0",
	"mono":    mono,
	"math":    "font-family:Cambria,Times,serif;font-size:16px",
	"muted":   "opacity:.7",
	"note":    "opacity:.7;font-size:12px;margin-top:5px;max-width:760px;overflow-wrap:break-word",
	"heading": "font-size:14px;margin-bottom:8px;overflow-wrap:break-word",
	"fold":    "cursor:pointer",
	"scroll":  "overflow-x:auto",
	"rule":    rule,
	"grey":    Grey,
	"accent":  Accent,
	"blue":    Blue,
	"surface": "background-color:rgba(128,128,128,.09)",
	"blamed":  "background-color:rgba(235,110,30,.13)",
	"added":   "background-color:rgba(40,170,80,.16)",
	"removed": "background-color:rgba(245,70,70,.14)",
	"put":     "background-color:rgba(40,170,80,.32);font-weight:bold;text-decoration:none",
	"taken":   "background-color:rgba(245,70,70,.28);font-weight:bold;text-decoration:none",
	"box":     "box-sizing:border-box;border:1px solid rgba(128,128,128,.55);border-radius:6px",
	"code":    mono + ";white-space:pre-wrap;overflow-wrap:break-word",
	"inline":  mono + ";white-space:pre-wrap;overflow-wrap:break-word;background-color:rgba(128,128,128,.13);padding:1px 4px;border-radius:4px",
	"listing": mono + ";white-space:pre-wrap;overflow-wrap:break-word;word-break:normal;tab-size:4;line-height:1.45;border:0;margin:0",
	"indent":  "margin:0;padding:0;border:0",
	"remark":  "margin-bottom:8px;padding:1px 10px;max-width:860px;border-left:3px solid rgba(128,128,128,.4);white-space:pre-wrap;overflow-wrap:break-word",
	"vertex":  "border:1px solid rgba(128,128,128,.55);border-radius:6px;padding:3px 8px;overflow:hidden",
	"pill":    "padding:0 7px;border-radius:9px;font-size:11px;color:#fff;white-space:nowrap",
	"branch":  "margin-left:4px;padding-left:12px;border-left:" + rule,
	"badge": "display:inline-block;width:18px;height:18px;border-radius:9px;font-size:11px;line-height:18px;" +
		"font-weight:bold;text-align:center;color:#fff",
}

var styleName = regexp.MustCompile(`@[a-z]+`)

func styled(source string) string {
	return styleName.ReplaceAllStringFunc(source, func(name string) string {
		style, ok := styles[name[1:]]
		if !ok {
			panic("markup: no style " + name)
		}
		return style
	})
}
