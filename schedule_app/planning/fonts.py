"""Finds a font that can draw given text. It imports Pillow, so import it only when there is a picture to draw."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import count

from django.conf import settings
from PIL import ImageFont
from PIL.ImageFont import FreeTypeFont

# Pillow looks for these in the system's font folders. Those with Chinese come first.
FONT_FILES = (
    "NotoSansCJK-Regular.ttc",
    "NotoSansCJKsc-Regular.otf",
    "NotoSansSC-Regular.otf",
    "SourceHanSansSC-Regular.otf",
    "wqy-microhei.ttc",
    "wqy-zenhei.ttc",
    "PingFang.ttc",
    "Hiragino Sans GB.ttc",
    "msyh.ttc",
    "DejaVuSans.ttf",
    "LiberationSans-Regular.ttf",
    "Arial Unicode.ttf",
)
_NO_SUCH_CHARACTER = "\U0010ffff"


def font_for(text: str, *, size: int) -> FreeTypeFont | None:
    """The first that has every letter and digit. Symbols such as emoji are not asked for: see `drawable`."""
    letters = {character for character in text if unicodedata.category(character)[0] in "LN"}
    return next((font for font in _installed(size) if not _lacking(font, letters)), None)


def drawable(text: str, font: FreeTypeFont) -> str:
    """Without the characters that would be drawn as empty boxes."""
    lacking = _lacking(font, set(text))
    return " ".join("".join(character for character in text if character not in lacking).split())


def _installed(size: int) -> Iterator[FreeTypeFont]:
    for name in [settings.FONT_PATH] if settings.FONT_PATH else FONT_FILES:
        with suppress(OSError):
            yield _simplified_face(ImageFont.truetype(name, size))


def _simplified_face(font: FreeTypeFont) -> FreeTypeFont:
    """A collection's first face is usually the Japanese one, which draws some characters differently."""
    faces = (font.font_variant(index=index) for index in count())
    with suppress(OSError):  # Raised past the last face.
        return next(face for face in faces if (face.getname()[0] or "").endswith(" SC"))
    return font


def _lacking(font: FreeTypeFont, characters: set[str]) -> set[str]:
    """Pillow cannot be asked what a font has, but a missing character looks like one that no font has."""
    box = bytes(font.getmask(_NO_SUCH_CHARACTER))
    return {one for one in characters if not one.isspace() and bytes(font.getmask(one)) == box}
