"""Seeded pages that mix the ways of giving a role and a name."""

import itertools
import random

PICTURE = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='16' height='16'/>"
PRELUDE = """<meta charset=utf-8><style>
    [data-before]::before { content: attr(data-before) } [data-after]::after { content: " " attr(data-after) }
    .unseen { position: absolute; width: 1px; height: 1px; overflow: hidden }
    x-control { display: inline-block; padding: 6px }
</style><script>
    customElements.define('x-control', class extends HTMLElement {
        connectedCallback() {
            Object.assign(this.attachInternals(), { role: this.dataset.role, ariaLabel: this.dataset.label })
        }
    })
</script>"""
# {w} is a new word, {i} some inline contents, {b} some blocks, and {id} an id that is the same within one template.
INLINES = [
    "{w}",
    "{w} {i}",
    "<b>{i}</b>",
    "<span data-before={w}>{i}</span>",
    "<span data-after={w}></span>",
    "{w}<span hidden>{w}</span>",
    "{w}<span aria-hidden=true>{w}</span>",
    "{w}<span style='visibility:hidden'>{w}</span>",
    "{w} <span class=unseen>{w}</span>",
    "<span style='display:inline-block'>{i}</span>{w}",
    "<span style='display:contents'>{i}</span>",
    f'<img src="{PICTURE}" alt={{w}}>',
    "<svg width=16 height=16 role=img><title>{w}</title><rect width=9 height=9 /></svg>",
    "<span><template shadowrootmode=open>{w} <slot></slot></template>{w}</span>",
    "<del>{w}</del> {w}<sup>{w}</sup>",
]
CONTROLS = [
    "<button>{i}</button>",
    "<button title={w}>{i}</button>",
    "<button aria-label={w}>{i}</button>",
    "<button title={w} style='width:20px;height:20px'></button>",
    "<button role=presentation>{i}</button>",
    "<a href=#x>{i}</a>",
    "<span role='made-up link' tabindex=0>{i}</span>",
    "<span role=checkbox aria-checked=false tabindex=0>{i}</span>",
    "<span id={id}>{i}</span> <button aria-labelledby='{id} {id}b' id={id}b>{i}</button>",
    "<span id={id} hidden>{w} <b>{w}</b></span><input aria-labelledby={id}>",
    "<label>{i} <input></label>",
    "<label for={id}>{i}</label> <textarea id={id}></textarea>",
    "<label><input type=checkbox> {w} <input value={w} aria-label={w}> {w}</label>",
    "<label><input type=radio> {w} <select aria-label={w}><option>{w}<option selected>{w}</select></label>",
    "<input placeholder={w}>",
    "<input type=search title={w}>",
    "<input type=submit value={w}>",
    "<input type=range aria-label={w}>",
    "<select size=2 aria-label={w}><option>{w}<option>{w}</select>",
    "<x-control data-role=switch data-label={w} tabindex=0></x-control>",
    "<x-control data-role=button tabindex=0>{i}</x-control>",
]
BLOCKS = [
    "<p>{i} {c} {i}</p>",
    "<div>{c}</div>",
    "<div>{c} {c}</div>",
    "<h2>{i}</h2>",
    "<div role=heading aria-level=3>{i}</div>",
    *(f"<{tag}>{{b}}</{tag}>" for tag in ["header", "footer", "nav", "search", "article", "div"]),
    "<aside aria-label={w}>{b}</aside>",
    "<fieldset><legend>{w}</legend>{b}</fieldset>",
    "<ul><li>{i}<li>{c}</ul>",
    "<table><caption>{w}</caption><tr><th>{w}<th>{w}<tr><td>{i}<td>{c}</table>",
    "<details open><summary>{i}</summary>{b}</details>",
    "<details><summary>{i}</summary>{b}</details>",
    "<div role=tablist><div role=tab>{i}</div><div role=tab>{i}</div></div>",
    "<ul role=tree><li role=treeitem aria-expanded=true>{w}<ul role=group><li role=treeitem>{w}</ul></ul>",
    "<div role=menu><div role=menuitem>{i}</div><div role=menuitemcheckbox aria-checked=true>{i}</div></div>",
    """<svg width=400 height=70><text x=0 y=20>{w}<tspan x=0 dy=20>{w}</tspan></text>
        <a href=#x><text x=100 y=20>{w}</text></a><circle cx=200 cy=20 r=9 role=button aria-label={w} />
        <rect x=220 width=20 height=20><title>{w}</title></rect>
        <foreignObject x=250 width=150 height=70><button>{w}</button></foreignObject></svg>""",
]


class Parts:
    """Fills a template's fields, each time anew."""

    def __init__(self, rng, numbers, depth):
        self.rng, self.numbers, self.depth, self.id = rng, numbers, depth, f"e{next(numbers)}"

    def one_of(self, templates):
        # The first of each list nests the least.
        template = self.rng.choice(templates if self.depth < 4 else templates[:1])
        return template.format_map(Parts(self.rng, self.numbers, self.depth + 1))

    def __getitem__(self, field):
        if field == "b":
            return self.one_of(BLOCKS) + self.one_of(BLOCKS)
        if field in ("i", "c"):
            return self.one_of(INLINES if field == "i" else CONTROLS)
        return self.id if field == "id" else f"w{next(self.numbers)}x"


def random_page(seed, blocks=30):
    parts = Parts(random.Random(seed), itertools.count(), 0)
    return PRELUDE + "".join(parts.one_of(BLOCKS) for _ in range(blocks)) + f"<main>{parts['b']}</main>"
