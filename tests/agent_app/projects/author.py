"""A scripted model that can take every step of a project. A test replaces the answers that it cares about."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass


@dataclass
class Asked:
    body: dict

    @property
    def prompt(self):
        return self.body["messages"][1]["content"]

    @property
    def step(self):
        return re.findall(r"^# Step: (\w+)$", self.prompt, re.MULTILINE)[-1]

    @property
    def title(self):
        """Empty at the root."""
        return "".join(re.findall(r"^# Your task\n([^:\n]+)", self.prompt, re.MULTILINE))

    @property
    def words(self):
        return int(re.search(r"about (\d+) words", self.prompt.rpartition("# Step:")[2])[1])

    @property
    def last(self):
        """The latest message: the prompt, a look-up's result or a request to repair."""
        return self.body["messages"][-1]["content"]


def brief(words=600, form="story", **more):
    return {
        "title": "The Keeper",
        "language": "English",
        "summary": "A light fails.",
        "form": form,
        "words": words,
    } | more


def question(kind, title):
    return {"kind": kind, "title": title, "goal": f"Settle {title}."}


def at_root(*questions):
    return lambda asked: {"groundwork": [] if asked.title else list(questions)}


def parts(count):
    """Part 2 splits into Part 2-1, Part 2-2 and so on."""

    def answer(asked):
        stem = f"{asked.title}-" if asked.title else "Part "
        return {"parts": [{"title": f"{stem}{n}", "goal": "Go on.", "words": 7} for n in range(1, count + 1)]}

    return answer


def text(asked, *, share=1, opening="Text"):
    return f"{opening} of {asked.title or 'it all'}." + " word" * (round(asked.words * share) - 4)


class Author:
    """An answer is a dict for JSON, anything that `FakeModel` can be scripted with, or a function of `Asked`."""

    def __init__(self):
        self.asked = []
        self._next = defaultdict(list)
        self.answers = {
            "writing_brief": brief(),
            "plan_brief": {"title": "Move to Chengdu", "language": "English", "summary": "Settled in Chengdu."},
            "prepare": {"groundwork": []},
            "divide": {"groundwork": [question("design", "A detail")]},
            "gather": "All the notes, merged.",
            "route": {"specialist": "general"},
            "design": lambda asked: f"Design of {asked.title}.",
            "adopt": "The overall design, revised.",
            "query": {"tasks": ["*"]},
            "search": "- Something was found [S1]",
            "judge": lambda asked: {"atomic": bool(asked.title)},
            "split": parts(3),
            "draft": text,
            "summarise": lambda asked: {"summary": f"Summary of {asked.title}."},
            "track": lambda asked: f"State after {asked.title}.",
            "aggregate": lambda asked: f"All that happens in {asked.title}.",
            "break_down": {"tasks": [{"title": "Pack", "minutes": 60}]},
        }

    def __call__(self, body):
        if "# Step: " not in body["messages"][1]["content"]:
            return "OK."  # The chat.
        self.asked.append(asked := Asked(body))
        answer = self._next[asked.step].pop(0) if self._next[asked.step] else self.answers[asked.step]
        answer = answer(asked) if callable(answer) else answer
        return json.dumps(answer, ensure_ascii=False) if isinstance(answer, dict) else answer

    def once(self, step, *answers):
        self._next[step] += answers

    def at(self, step, title=None):
        return [asked for asked in self.asked if asked.step == step and title in (None, asked.title)]
