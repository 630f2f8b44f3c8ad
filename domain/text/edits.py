"""Whether a person's translation of a whole field is safe to publish."""

import html
import json
import re
from collections import Counter
from collections.abc import Iterable

from domain.catalog.resources import Format, SourceText
from domain.text.documents import document, is_json
from domain.text.html_fields import LABELS
from domain.text.liquid import liquid_tags
from domain.text.page_builders import embedded_html, may_be_words, without_block_labels
from domain.text.protected import code_in
from domain.text.shortcodes import without_labels
from domain.text.tags import attributes, content, tags

# People may add these when they have no attributes, and drop them with whatever they have.
_FORMATTING = frozenset(
    {"p", "br", "hr", "div", "span", "b", "strong", "i", "em", "u", "s", "small", "sub", "sup"}
    | {"ul", "ol", "li", "blockquote", "font", "meta", "h1", "h2", "h3", "h4", "h5", "h6"}
)
_INLINE = frozenset({"a", "span", "b", "strong", "i", "em", "u", "s", "small", "sub", "sup"})
_ONE_WORD = re.compile(r"(?<!\{)\{\w+\}")
_PICTURES = frozenset({"img", "svg"})


def problem_with(source: SourceText, translated: str) -> str | None:
    """Return why a person's edit is unsafe, or None. Its words and numbers are not checked."""
    if source.format is Format.HTML and (problem := _markup_problem(source.text, translated)):
        return problem
    if is_json(source.text, source.format) and (problem := _json_problem(source.text, translated)):
        return problem
    if problem := _markup_problem(embedded_html(source.text), embedded_html(translated)):
        return problem
    before, after = _code(source.text, source.format), _code(translated, source.format)
    if lost := before - after:
        return f"{_first(lost)} is missing or changed."
    if added := [code for code in after if code not in before]:
        return f"{_first(added)} is not in the source."
    if source.format is not Format.JSON and liquid_tags(source.text) != liquid_tags(translated):
        return "Its {% %} tags are not in the source's order."
    return None


def _code(text: str, format: Format) -> Counter[str]:
    parsed = document(text, format)
    # In a syntax that is not understood, `{Her}` may be a word, but a link is still a link.
    texts = [each.text for each in parsed.passages] or [_ONE_WORD.sub("", text)]
    return Counter(
        without_labels(code) if kind == "shortcode" else "".join(code.split())
        for each in texts
        for kind, code in code_in(each)
        if kind not in ("entity", "brace") and (kind != "tag" or format is not Format.HTML)
    )


def _markup_problem(source: str, translated: str) -> str | None:
    before, after = _markup(source), _markup(translated)
    if added := [tag for tag in after if tag not in before]:
        return f"The markup {_first(added)} is not in the source."
    if lost := [tag for tag in before - after if _matters(tag)]:
        return f"The markup {_first(lost)} is missing or changed."
    if unpaired := _unpaired(translated) - _unpaired(source):
        return f"The tag {_first(unpaired)} lacks its other half."
    if crossed := _misnested(translated) - _misnested(source):
        return f"The tag {_first(crossed)} closes before a tag that opened inside it."
    if _empty_links(translated) > _empty_links(source):
        return "A link has no words left in it."
    if lost_list := _lists(source) - _lists(translated):
        return f"The list markup {_first(lost_list)} is missing."
    return None


def _markup(text: str) -> Counter[str]:
    """Count the tags other than plain formatting, each in a normal spelling."""
    found: Counter[str] = Counter()
    for tag in tags(text):
        if tag.cut_off or not tag.name:
            found[without_block_labels(text[tag.start : tag.end]).replace("\r", "")] += 1
        elif not tag.closes:
            written = sorted(
                f' {name}="{html.escape(html.unescape(_undirected(name, value)))}"'
                for name, value, _, _ in attributes(text, tag)
                if name not in LABELS
            )
            if written or tag.name not in _FORMATTING:
                held = content(text, tag).replace("\r", "")  # spreadsheets change line ends
                found[f"<{tag.name}{''.join(written)}>{held}"] += 1
    return found


def _undirected(name: str, value: str) -> str:
    return value.lower().replace("rtl", "ltr") if name in ("dir", "style") else value


def _unpaired(text: str) -> Counter[str]:
    found: Counter[str] = Counter()
    for tag in tags(text):
        if tag.closes and found[f"<{tag.name}>"]:
            found[f"<{tag.name}>"] -= 1
        elif not tag.whole:
            found[f"<{'/' * tag.closes}{tag.name}>"] += 1
    return found


def _misnested(text: str) -> Counter[str]:
    """Count the closing tags that cut across an open one. Browsers close a <p> or <li> alone."""
    found: Counter[str] = Counter()
    opened: list[str] = []
    for tag in tags(text):
        if tag.whole or (tag.name in ("p", "li") and not tag.closes):
            continue
        if not tag.closes:
            opened.append(tag.name)
        elif tag.name in ("p", "li"):
            found[f"</{tag.name}>"] += bool(opened) and opened[-1] in _INLINE
        elif opened and opened.pop() != tag.name:
            found[f"</{tag.name}>"] += 1
    return +found


def _empty_links(text: str) -> int:
    """Count the links that hold neither words nor a picture."""
    empty, at, holds = 0, 0, True
    for tag in tags(text):
        holds = holds or bool(html.unescape(text[at : tag.start]).strip()) or tag.name in _PICTURES
        if tag.name == "a":
            empty, holds = empty + (tag.closes and not holds), tag.closes
        at = tag.end
    return empty


def _lists(text: str) -> Counter[str]:
    """Count the lists, and note whether there are items. Items may be joined or split."""
    opened = [tag.name for tag in tags(text) if not tag.closes]
    lists = Counter("<ul>" for name in opened if name in ("ul", "ol"))
    return lists + Counter({"<li>": "li" in opened})


def _matters(tag: str) -> bool:
    return tag[1:-1].partition(" ")[0] not in _FORMATTING


def _json_problem(source: str, translated: str) -> str | None:
    try:
        shape = _shape(translated)
    except (ValueError, RecursionError):
        return "It is not valid JSON."
    if not document(source, Format.JSON).problem and _shape(source) != shape:
        return "Its JSON has other links or another structure than the source's."
    return None


def _shape(text: str) -> tuple[type, set[str]]:
    """Describe the JSON without its words or styles. Nodes may be split, joined or moved."""
    root = json.loads(text, parse_int=float)
    shape = set()
    waiting = [("", root)]
    while waiting:
        path, node = waiting.pop()
        if isinstance(node, list):
            waiting += [(path, item) for item in node]
        elif isinstance(node, dict):
            kind = str(node.get("type"))
            free = ("bold", "italic", "title") if kind in ("text", "link") else ()
            waiting += [(f"{kind}.{key}", value) for key, value in node.items() if key not in free]
        else:
            words = isinstance(node, str) and (
                path in ("", "text.value") or may_be_words((path.partition(".")[2],))
            )
            shape.add(path if words else f"{path}={node!r}")
    return type(root), shape


def _first(found: Iterable[str]) -> str:
    text = next(iter(found))
    return f"“{text[:80]}{'…' if len(text) > 80 else ''}”"
