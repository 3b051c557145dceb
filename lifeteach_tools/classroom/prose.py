"""Markdown as HTML that needs no script and no network: its mathematics becomes MathML."""

import html
import re
from itertools import pairwise
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

# A formula may be a student's. The converter would pass on a link or a style in it, and would
# expand a macro without limit.
SAFE_ATTRIBUTES = re.compile(
    r"display(style)?|mathvariant|stretchy|fence|form|accent|[lr]space|width|(min|max)size"
    r"|linethickness|movablelimits|columnalign"
)
MACRO = re.compile(r"\\(def|(re)?new(command|environment)|DeclareMathOperator)")


def mathml(tex: str, display: str) -> str:
    """Typeset one formula. One that cannot be read is shown as it was typed."""
    as_typed = f"<code>${html.escape(tex)}$</code>"
    if MACRO.search(tex):
        return as_typed
    tex = re.sub(r"\{align(ed)?\}", "{align*}", tex)  # the one spelling that the converter lines up
    try:
        formula = convert_to_element(tex, display=display)
    except Exception:  # the converter's errors have no common base
        return as_typed
    for part in formula.iter():
        part.attrib = {
            name: value for name, value in part.attrib.items() if SAFE_ATTRIBUTES.fullmatch(name)
        }
        part.text = part.text and html.unescape(part.text)  # it writes symbols as &#x...;
    for before, part in pairwise(formula.iter()):
        if part.text == "−" and before.text in ("(", ",", "="):
            part.set("form", "prefix")  # a sign, which takes no space round it
    return tostring(formula, encoding="unicode", short_empty_elements=False)


class MathMLRenderer(IPythonRenderer):
    """Jupyter's own renderer, which would leave each formula for a script to typeset."""

    def inline_math(self, body: str) -> str:
        return mathml(body, "inline")

    def block_math(self, body: str) -> str:
        return mathml(body, "block")

    def latex_environment(self, name: str, body: str) -> str:
        return mathml(rf"\begin{{{name}}}{body}\end{{{name}}}", "block")


class UntrustedRenderer(MathMLRenderer):
    """For a student's text: an address is shown, and is never fetched or linked to."""

    def link(self, text: str, url: str, title: str | None = None) -> str:
        address = html.escape(url)
        return text if text == address else f"{text} ({address})"

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return f"[picture: {text}]"


def as_html(markdown: str, *, trusted: bool = False) -> str:
    """Render Markdown as Jupyter reads it. Unless it is `trusted`, any HTML in it stays text."""
    renderer_class = MathMLRenderer if trusted else UntrustedRenderer
    renderer = renderer_class(escape=not trusted, exclude_anchor_links=True)
    return MarkdownWithMath(renderer).render(markdown)
