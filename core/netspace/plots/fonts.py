"""Find installed fonts for the characters that matplotlib's own font lacks."""

import logging
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import matplotlib
from matplotlib import font_manager, ft2font
from matplotlib.text import Text

_NOT_FOR_TEXT = ("Last Resort", "LastResort", ".LastResort", "STIXNonUnicode", "STIXSize", "cm")
"""These draw a placeholder, or an unrelated symbol, for the characters that they claim."""

_fallbacks: list[str] = []
"""The families that the texts so far have needed. Matplotlib tries them for each character."""

log = logging.getLogger("netspace")


@contextmanager
def any_weight() -> Iterator[None]:
    """Many scripts' fonts come in one weight. Using it for another deserves no warning."""

    def is_about_more(record: logging.LogRecord) -> bool:
        return "font weight" not in record.getMessage()

    logger = logging.getLogger("matplotlib.font_manager")
    logger.addFilter(is_about_more)
    try:
        yield
    finally:
        logger.removeFilter(is_about_more)


def font_families() -> list[str]:
    """The usual families, then those that `drawable` has found a need for."""
    return [*matplotlib.rcParams["font.family"], *_fallbacks]


def use_fallbacks(text: Text) -> None:
    """Give a text the fonts that it may need, and the regular weight if bold lacks a character."""
    own = text.get_fontfamily()
    text.set_fontfamily(list(dict.fromkeys([*own, *_fallbacks])))
    codes = {ord(character) for character in text.get_text() if not character.isascii()}
    if codes and not codes <= _characters_of(own[0], "bold"):
        text.set_fontweight("normal")


def drawable(text: str) -> str:
    """A text with each character that no installed font has written as its code, not as a box."""
    return "".join(
        character if _has_font(character) else character.encode("unicode_escape").decode()
        for character in text
    )


@cache
def _has_font(character: str) -> bool:
    if unicodedata.category(character) in ("Cc", "Cs"):  # a control, or an undecodable byte
        return character == "\n"
    if character.isascii():
        return True
    for family in font_families():
        if ord(character) in _characters_of(family):
            return True
    for family in _installed_families():
        if ord(character) in _characters_of(family):
            _fallbacks.append(family)
            return True
    _advise_a_font()
    return False


def _installed_families() -> list[str]:
    """Those with an upright face. Sans-serif ones come first, to match the rest."""
    names = {
        font.name
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and not font.name.startswith(_NOT_FOR_TEXT)
    }
    return sorted(names, key=lambda name: ("Sans" not in name, name))


@cache
@any_weight()
def _characters_of(family: str, weight: str = "normal") -> frozenset[int]:
    try:
        path = font_manager.findfont(
            font_manager.FontProperties(family=[family], weight=weight), fallback_to_default=False
        )
        font = ft2font.FT2Font(path)
    except (OSError, RuntimeError, ValueError):  # removed since matplotlib listed it, or unreadable
        return frozenset()
    return frozenset(font.get_charmap() if font.scalable else ())


@cache
def _advise_a_font() -> None:
    log.info(
        "no installed font has some characters of these names, so the figure shows their codes: "
        f"install one such as Noto Sans, and delete the font list in {matplotlib.get_cachedir()}"
    )
