"""Orders a shortlist. A remark is judged with the talk around it, by who made it, and by when."""

import math
from collections.abc import Iterable, Iterator
from datetime import timedelta

from agent_app.memory.models import Passage
from agent_app.memory.search.lexical import Candidate
from agent_app.memory.search.question import Question
from agent_app.memory.search.terms import is_character

Scores = dict[int, float]  # By passage id.
Terms = dict[str, float]
Sitting = dict[int, Candidate]

# BM25, with a mild length penalty, because a longer message usually says more.
SATURATION = 1.0
LENGTH_PENALTY = 0.3
TYPICAL_LENGTH = 20
CHARACTER_WEIGHT = 0.4

# The share of a match that a message takes from the one so many places away.
CONTEXT = {-2: 0.4, -1: 0.4, 0: 1, 1: 0.35, 2: 0.25}
ANSWER_SHARE = 0.9  # An answer seldom repeats the words of its question.
SITTING_GAP = timedelta(hours=1)
SITTING_WEIGHT = 0.3

MEANING_WEIGHT = 0.7  # Against 1 for the best match by words.
MEANING_CONTEXT = 0.3
MEANING_ANSWER_SHARE = 0.7

# What a score is multiplied by.
NAMED_SPEAKER = 1.8
NAMED_PERIOD = 2.5
TELLS_WHEN = 1.6
OPENS_SITTING = 1.2  # People lead with their news.
ASKS = 0.85
CURRENT_FACT = 2.0
PAST_FACT = 0.5
LENGTH_PRIOR = 0.15  # An exponent.

PERIOD_ALONE = 0.1  # The relevance of something from the named period that matches in no other way.
TOLD_WITHIN = timedelta(days=7)  # People tell of a thing some days after it happened.


def rank(question: Question, candidates: dict[int, Candidate], rarities: Terms, meaning: Scores) -> list[int]:
    """The ids of the candidates that bear on the question, the best first. `meaning` runs from 0 to 1."""
    weights = {term: rarity * (CHARACTER_WEIGHT if is_character(term) else 1) for term, rarity in rarities.items()}
    sittings = list(_sittings(candidates))
    by_words = {pk: score for sitting in sittings for pk, score in _by_words(sitting, weights).items()}
    by_meaning = {pk: score for sitting in sittings for pk, score in _by_meaning(sitting, meaning).items()}
    best_by_words = max(by_words.values(), default=0) or 1
    speakers = {term for candidate in candidates.values() for term in candidate.speaker} & {*question.terms}
    scores = {}
    for pk, candidate in candidates.items():
        relevance = by_words[pk] / best_by_words + MEANING_WEIGHT * by_meaning[pk]
        if _in_named_period(candidate, question):
            relevance = (relevance + PERIOD_ALONE) * NAMED_PERIOD
        if relevance:
            scores[pk] = relevance * _prior(candidate, candidates.get(pk - 1), question, speakers)
    return sorted(scores, key=lambda pk: (scores[pk], candidates[pk].at, pk), reverse=True)


def _sittings(candidates: dict[int, Candidate]) -> Iterator[Sitting]:
    """Runs of messages with no long silence between them. Every other passage stands alone."""
    sitting: Sitting = {}
    previous = None
    for pk, candidate in candidates.items():
        if candidate.kind != Passage.Kind.MESSAGE:
            yield {pk: candidate}
            continue
        if _follows_silence(candidate, previous):
            yield sitting
            sitting = {}
        sitting[pk] = previous = candidate
    yield sitting


def _follows_silence(candidate: Candidate, previous: Candidate | None) -> bool:
    return previous is not None and abs(candidate.at - previous.at) > SITTING_GAP


def _by_words(sitting: Sitting, weights: Terms) -> Scores:
    """Each term counts once, from wherever it is strongest, so covering the question beats repeating a word of it."""
    matches = {pk: _bm25(candidate, weights) for pk, candidate in sitting.items()}
    topic = _strongest((1, terms) for terms in matches.values())
    scores = {}
    for pk in sitting:
        shares = CONTEXT | {-1: ANSWER_SHARE} if _answers(pk, sitting) else CONTEXT
        nearby = _strongest((share, matches[pk + away]) for away, share in shares.items() if pk + away in sitting)
        scores[pk] = nearby and nearby + SITTING_WEIGHT * topic
    return scores


def _bm25(candidate: Candidate, weights: Terms) -> Terms:
    damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * len(candidate.terms) / TYPICAL_LENGTH)
    counts = {term: candidate.terms.count(term) for term in weights.keys() & candidate.terms}
    counts |= dict.fromkeys(weights.keys() & candidate.speaker, 1)
    return {term: weights[term] * count * (SATURATION + 1) / (count + damping) for term, count in counts.items()}


def _strongest(matches: Iterable[tuple[float, Terms]]) -> float:
    best: Terms = {}
    for share, terms in matches:
        for term, score in terms.items():
            best[term] = max(best.get(term, 0), share * score)
    return sum(best.values())


def _by_meaning(sitting: Sitting, meaning: Scores) -> Scores:
    own = {pk: meaning.get(pk, 0) for pk in sitting}
    before = {pk: MEANING_ANSWER_SHARE if _answers(pk, sitting) else MEANING_CONTEXT for pk in sitting}
    return {pk: own[pk] + before[pk] * own.get(pk - 1, 0) + MEANING_CONTEXT * own.get(pk + 1, 0) for pk in sitting}


def _answers(pk: int, sitting: Sitting) -> bool:
    return pk - 1 in sitting and sitting[pk - 1].asks


def _in_named_period(candidate: Candidate, question: Question) -> bool:
    """A remark may be from any year's March. A fact must have held in the latest, or most facts would qualify."""
    periods = question.named_periods
    if periods and candidate.kind == Passage.Kind.FACT:
        latest = max(periods, key=lambda period: period.start)
        return candidate.at < latest.end and (candidate.until or latest.end) > latest.start
    return any(period.start <= candidate.at < period.end + TOLD_WITHIN for period in periods)


def _prior(candidate: Candidate, previous: Candidate | None, question: Question, speakers: set[str]) -> float:
    if candidate.kind == Passage.Kind.FACT:
        holds = candidate.at <= question.now and (candidate.until is None or candidate.until > question.now)
        return CURRENT_FACT if holds or question.named_periods or question.within else PAST_FACT
    signs = [
        (NAMED_SPEAKER, not speakers.isdisjoint(candidate.speaker)),
        (TELLS_WHEN, not question.time_terms.isdisjoint(candidate.terms)),
        (OPENS_SITTING, _follows_silence(candidate, previous)),
        (ASKS, candidate.asks),
    ]
    length = min(max(len(candidate.terms), 1) / TYPICAL_LENGTH, 2)
    return length**LENGTH_PRIOR * math.prod(factor for factor, applies in signs if applies)
