"""Orders a shortlist. A remark is judged with the talk around it, by who made it, and by when."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta

from agent_app.memory.models import Passage
from agent_app.memory.search.lexical import Candidate
from agent_app.memory.search.question import Question
from agent_app.memory.search.terms import index_terms, is_character
from agent_app.memory.search.vocabulary import TIME_WORDS

Scores = dict[int, float]

# BM25, with a mild length penalty, because a longer message usually says more.
SATURATION = 1.0
LENGTH_PENALTY = 0.3
TYPICAL_LENGTH = 20
CHARACTER_WEIGHT = 0.4

# The share of a match that a message takes from the one so many places away.
CONTEXT = {-2: 0.4, -1: 0.4, 1: 0.35, 2: 0.25}
ANSWER_SHARE = 0.9  # An answer seldom repeats the words of its question.
SITTING_GAP = timedelta(hours=1)
SITTING_WEIGHT = 0.3

MEANING_WEIGHT = 0.8

NAMED_SPEAKER = 1.8
NAMED_PERIOD = 2.5
TOLD_WITHIN = timedelta(days=7)  # People tell of a thing some days after it happened.
TELLS_WHEN = 1.6
LENGTH_PRIOR = 0.15
CURRENT_FACT = 2.0
PAST_FACT = 0.5


def rank(
    question: Question, candidates: dict[int, Candidate], rarities: dict[str, float], meaning: Scores
) -> list[int]:
    """The ids of the candidates that bear on the question, the best first. `meaning` runs from 0 to 1."""
    speakers = {term for candidate in candidates.values() for term in candidate.speaker} & {*question.terms}
    weights = {term: rarity * (CHARACTER_WEIGHT if is_character(term) else 1) for term, rarity in rarities.items()}
    matches = {pk: _matches(candidate, weights) for pk, candidate in candidates.items()}
    sittings = list(_sittings(candidates))
    words = _scaled({pk: score for sitting in sittings for pk, score in _in_context(sitting, matches).items()})
    time_words = set(index_terms(TIME_WORDS)) if question.asks_when else set()
    scores = {}
    for pk, candidate in candidates.items():
        relevance = words[pk] + MEANING_WEIGHT * meaning.get(pk, 0)
        if question.named_periods and _in_named_period(candidate, question):
            relevance = (relevance + 0.1) * NAMED_PERIOD
        if relevance:
            scores[pk] = relevance * _prior(candidate, question, speakers, time_words)
    return sorted(scores, key=lambda pk: (scores[pk], candidates[pk].at), reverse=True)


def _matches(candidate: Candidate, weights: dict[str, float]) -> dict[str, float]:
    """Each matching term's BM25 score."""
    damping = SATURATION * (1 - LENGTH_PENALTY + LENGTH_PENALTY * len(candidate.terms) / TYPICAL_LENGTH)
    counts = {term: candidate.terms.count(term) for term in weights.keys() & candidate.terms}
    counts |= dict.fromkeys(weights.keys() & candidate.speaker, 1)
    return {term: weights[term] * count * (SATURATION + 1) / (count + damping) for term, count in counts.items()}


def _sittings(candidates: dict[int, Candidate]) -> Iterator[list[Candidate]]:
    """Runs of messages with no long silence between them. Every other passage stands alone."""
    sitting: list[Candidate] = []
    for candidate in candidates.values():
        if candidate.kind != Passage.Kind.MESSAGE:
            yield [candidate]
            continue
        if sitting and abs(candidate.at - sitting[-1].at) > SITTING_GAP:
            yield sitting
            sitting = []
        sitting.append(candidate)
    yield sitting


def _in_context(sitting: list[Candidate], matches: dict[int, dict[str, float]]) -> Scores:
    """Each term counts once, from wherever it is strongest, so covering the question beats repeating a word of it."""
    by_id = {candidate.id: candidate for candidate in sitting}
    topic: dict[str, float] = defaultdict(float)
    for pk in by_id:
        for term, score in matches[pk].items():
            topic[term] = max(topic[term], score)
    scores = {}
    for pk in by_id:
        best = dict(matches[pk])
        for offset, share in CONTEXT.items():
            if neighbour := by_id.get(pk + offset):
                share = ANSWER_SHARE if offset == -1 and neighbour.asks else share
                for term, score in matches[neighbour.id].items():
                    best[term] = max(best.get(term, 0), share * score)
        scores[pk] = sum(best.values()) + SITTING_WEIGHT * sum(topic.values()) if best else 0
    return scores


def _scaled(scores: Scores) -> Scores:
    best = max(scores.values(), default=0) or 1
    return {pk: score / best for pk, score in scores.items()}


def _in_named_period(candidate: Candidate, question: Question) -> bool:
    if candidate.kind == Passage.Kind.FACT:
        return any(candidate.at < p.end and (candidate.until or p.end) > p.start for p in question.named_periods)
    return any(period.start <= candidate.at < period.end + TOLD_WITHIN for period in question.named_periods)


def _prior(candidate: Candidate, question: Question, speakers: set[str], time_words: set[str]) -> float:
    if candidate.kind == Passage.Kind.FACT:
        is_past = candidate.until is not None and candidate.until <= question.now
        return PAST_FACT if is_past and not (question.named_periods or question.within) else CURRENT_FACT
    prior = min(max(len(candidate.terms), 1) / TYPICAL_LENGTH, 2) ** LENGTH_PRIOR
    if not speakers.isdisjoint(candidate.speaker):
        prior *= NAMED_SPEAKER
    if not time_words.isdisjoint(candidate.terms):
        prior *= TELLS_WHEN
    return prior
