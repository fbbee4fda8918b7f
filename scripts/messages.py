"""Compiles the Chinese catalogue, and lists what is untranslated or no longer used.

It needs no gettext tools, and the compiled file is committed so that installing needs none either.
"""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import polib
from django.utils.translation.template import templatize

ROOT = Path(__file__).resolve().parent.parent
LOCALE = ROOT / "amaya_site" / "locale" / "zh_Hans"
COMPILED = LOCALE / "LC_MESSAGES" / "django.mo"
SOURCES = ("amaya_site", "tasks_app", "schedule_app", "agent_app", "amaya_compat", "templates")

Key = tuple[str | None, str]  # The context, if any, and the English text.

_PLAIN = {"_", "gettext", "gettext_lazy", "gettext_noop", "ngettext", "ngettext_lazy"}
_WITH_CONTEXT = {"pgettext", "pgettext_lazy", "npgettext"}
_TEMPLATE_CALL = re.compile(r"""\b(?:n?p?gettext|_)\((?:\s*u?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\s*,?)+""")
_PLACEHOLDER = re.compile(r"%\(\w+\)|\{\w*\}")


def messages_in(file: Path) -> Iterator[Key]:
    code = file.read_text()
    if file.suffix != ".py":
        code = "\n".join(f"{call})" for call in _TEMPLATE_CALL.findall(templatize(code)))
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            texts = [arg.value for arg in node.args if isinstance(arg, ast.Constant) and isinstance(arg.value, str)]
            if node.func.id in _PLAIN and texts:
                yield None, texts[0]
            elif node.func.id in _WITH_CONTEXT and len(texts) > 1:
                yield texts[0], texts[1]


def messages_used() -> dict[Key, Path]:
    files = (file for name in SOURCES for file in sorted((ROOT / name).rglob("*")))
    return {key: file for file in files if file.suffix in (".py", ".html", ".txt") for key in messages_in(file)}


def catalogue() -> polib.POFile:
    merged = polib.POFile()
    merged.metadata = {"Content-Type": "text/plain; charset=UTF-8", "Plural-Forms": "nplurals=1; plural=0;"}
    topics = sorted(LOCALE.glob("topics/*.po"))
    merged.extend({(e.msgctxt, e.msgid): e for topic in topics for e in polib.pofile(str(topic))}.values())
    return merged


def problems() -> list[str]:
    used = messages_used()
    known: dict[Key, str] = {(e.msgctxt, e.msgid): e.msgstr or e.msgstr_plural.get(0, "") for e in catalogue()}
    found = [f"untranslated in {used[key].relative_to(ROOT)}: {key[1]!r}" for key in used if not known.get(key)]
    found += [f"unused: {key[1]!r}" for key in known if key not in used]
    return found + [
        f"placeholders differ: {english!r}"
        for (_, english), chinese in known.items()
        if chinese and set(_PLACEHOLDER.findall(english)) - set(_PLACEHOLDER.findall(chinese))
    ]


if __name__ == "__main__":
    COMPILED.write_bytes(catalogue().to_binary())
    sys.exit("\n".join(problems()) or None)
