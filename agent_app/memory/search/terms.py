"""Turns Chinese and English text into the terms that are indexed and searched."""

import os
import re
import sqlite3
import threading
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise

from agent_app.memory.search.vocabulary import CHINESE_STOP_WORDS, ENGLISH_STOP_WORDS, IRREGULAR_FORMS

_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"  # Scripts written without spaces.
_EMOJI = r"\u2600-\u27bf\U0001f300-\U0001f3fa\U0001f400-\U0001faff"  # The gap is the skin tones.
_WORD = re.compile(rf"([{_UNSPACED}]+|[{_EMOJI}])|([^\W_{_UNSPACED}]+)")
_CLITIC = re.compile(r"(?<=\w)['’](?:s|d|m|ll|re|ve)\b|\b\w+n['’]t\b")
_CHINESE_STOP = re.compile("|".join(sorted(CHINESE_STOP_WORDS, key=len, reverse=True)))
_LONGEST_WORD = 64
_stemming = threading.Lock()


def index_terms(text: str) -> list[str]:
    """English stems without stop words, each Chinese character and pair of characters, and each emoji.

    FTS5's own tokenizers cannot find 花生 in 我对花生过敏: one takes the sentence for a word, and the other needs three
    characters.
    """
    terms = []
    for run, word in _WORD.findall(_CLITIC.sub("", _fold(text))):
        if run:
            terms += [*run, *map("".join, pairwise(run))]
        elif word not in ENGLISH_STOP_WORDS:
            terms.append(_stem(word[:_LONGEST_WORD]))
    return terms


def content_terms(text: str) -> list[str]:
    """The distinct terms that carry meaning. Chinese stop words go only here, since they are also parts of words."""
    return list(dict.fromkeys(index_terms(_CHINESE_STOP.sub(" ", text))))


def is_character(term: str) -> bool:
    """Whether it is a lone Chinese character or emoji, which says less than a word does."""
    return len(term) == 1 and not term.isascii()


def holds_phrase(text: str, phrase: str) -> bool:
    """As written, in any letter case. It does not find "cat" in "education"."""
    edge = "(?:(?<![a-z])|(?![a-z]))"
    return re.search(edge + re.escape(phrase.casefold()) + edge, text.casefold()) is not None


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    with _stemming:
        stemmer = _stemmer(os.getpid())
        stemmer.execute("INSERT INTO words VALUES (?)", [IRREGULAR_FORMS.get(word, word)])
        stems = stemmer.execute("SELECT term FROM stems ORDER BY offset").fetchall()
        stemmer.rollback()
    return "".join(stem for (stem,) in stems) or word


@cache
def _stemmer(process_id: int) -> sqlite3.Connection:
    """FTS5's Porter stemmer, borrowed so that ranking sees the same stems as the index. Forks must not share it."""
    connection = sqlite3.connect(":memory:", check_same_thread=False)
    connection.executescript("""
        CREATE VIRTUAL TABLE words USING fts5(word, tokenize='porter unicode61 remove_diacritics 2');
        CREATE VIRTUAL TABLE stems USING fts5vocab(words, instance);
    """)
    return connection
