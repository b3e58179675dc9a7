"""What the stand-in server says. Its writer knows one kind of question, and its judge remembers the answers."""

import json
import re
import sqlite3
from collections import Counter
from contextlib import closing
from functools import partial
from itertools import permutations, product

from standin.openai_rules import prompt_of
from vqaforge.llm.asker import Asker
from vqaforge.llm.call import ReplyPending
from vqaforge.llm.costs import SpendingOptions
from vqaforge.llm.dispatch import Dispatcher
from vqaforge.questions.display import number_shown
from vqaforge.store.opening import open_store

MEASURES = {"Einwohner": "population", "Fläche": "area", "Passengers": "passengers", "Pts": "points"}


def meaning(key, noun, *quantities, **more):
    """A reply to read_meaning."""
    names = [{"column": key, "noun": noun}] if key else []
    empty = {"description": f"One row for each {noun}.", "avoided": False, "period": "", "part": "", "other_rows": []}
    return empty | {"key": key or "", "names": names, "quantities": list(quantities)} | more


def quantity(column, measure, **more):
    empty = {"counted": "", "additive": False, "period": "", "owner": "", "scale": 1}
    return empty | {"column": column, "measure": measure, "name": measure} | more


def in_another_language(text, body):
    """Give every word but the names an ending, and write numbers with a decimal comma."""
    kept = {word for name in tagged(body, "names")[0] for word in re.findall(r"[^\W\d]+", name)}
    text = re.sub(r"(?<=\d)[.,](?=\d)", lambda mark: "." if mark[0] == "," else ",", text)
    return re.sub(r"[^\W\d]+", lambda word: word[0] + "en" * (word[0] not in kept), text)


def prompts_of(calls):
    return Counter(map(prompt_of, calls))


def text_of(body):
    """The material, without our instructions."""
    content = next(message["content"] for message in body["messages"] if message["role"] == "user")
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def tagged(body, tag):
    return [json.loads(found) for found in re.findall(f"<{tag}>(.*?)</{tag}>", text_of(body))]


def letter_of(body, option):
    [options] = tagged(body, "options")
    for read in (_bare, partial(number_shown, language="de")):
        if letter := next(
            (letter for letter, text in options.items() if option is not None and read(text) == _bare(option)), None
        ):
            return letter
    return "unknown"


def until_answered(store, recipe, job):
    """Run `job(asker)` in rounds, as a stage is run."""
    dispatcher, failed = Dispatcher(open_store(store), recipe.models, SpendingOptions(), lambda _: None), {}
    while True:
        asker = Asker(open_store(store), recipe.models, failed=failed)
        try:
            return job(asker)
        except ReplyPending:
            failed |= dispatcher.fulfil(asker.missing)


def _bare(option):
    number = re.sub(r"[^0-9.]", "", str(option))
    is_number = re.fullmatch(r"\W{0,2}[0-9][0-9,]*(\.[0-9]+)?( ?\D{1,5})?", str(option))
    return float(number) if is_number else option


class Scripted:
    """`known` holds the questions of rules, which the judge then gets right. Replace a method to change a role."""

    def __init__(self, known=()):
        self.answers = {one.question: one.options["ABCD".index(one.answer)] for one in known}
        self.translations = {}

    def __call__(self, body):
        reply = getattr(self, prompt_of(body))(body)
        return reply if isinstance(reply, str) else json.dumps(reply)

    def describe_table(self, body):
        [table] = tagged(body, "table")
        return {"description": f"{table['section']}: {', '.join(table['columns'])}"}

    def read_meaning(self, body):
        [table] = tagged(body, "table")
        columns = table["columns"]
        key = next((one for one in columns if one["holds"] in ("names", "years")), None)
        known = ((one, next((m for word, m in MEASURES.items() if word in one["header"]), "")) for one in columns)
        return meaning(
            key and key["id"],
            "district",
            *(quantity(one["id"], measure) for one, measure in known if measure and one["holds"] == "numbers"),
        )

    def translate(self, body):
        texts = {part: in_another_language(tagged(body, part)[0], body) for part in ("question", "explanation")}
        self.translations[texts["question"]] = tagged(body, "question")[0]
        return texts

    def compare_translation(self, body):
        return {"meaning": tagged(body, "english")[0], "same": True, "difference": ""}

    def guess_chart(self, body):
        return {"chart": any("chart" in name.lower() for name in tagged(body, "files")[0])}

    def write_proved(self, body):
        return {"questions": [] if tagged(body, "earlier") else list(self._bridges(body))[:2]}

    def write_judged(self, body):
        return {"questions": [self._choice(body, "Going by [a] and [b]")]}

    def write_paper(self, body):
        return {"questions": [self._choice(body, words) for words in ("In [a]", "In [b]", "Going by [a] and [b]")]}

    def reword(self, body):
        [question] = tagged(body, "question")
        return {"question": f"Tell me: {question}"}

    def judge_answer(self, body):
        question = tagged(body, "question")[0].removeprefix("Tell me: ")
        question = self.translations.get(question, question)
        answer = self.answers.get(question) or self.answers.get(next(iter(re.findall(r"<[a-z]+>", question)), ""))
        return {"steps": "I looked.", "sound": True, "flaw": "None found.", "answer": letter_of(body, answer)}

    def judge_shortcut(self, body):
        return {"steps": "I cannot tell.", "answer": "unknown"}

    def judge_enough(self, body):
        return {"steps": "All is there.", "yes": True}

    def judge_key(self, body):
        return {"steps": "It is the second.", "yes": list(tagged(body, "proposed")[0].values()) == ["Second"]}

    def _remember(self, answer):
        """A tag for the wording, by which the judge finds the answer. It is the same in every run."""
        tag = "<" + "".join(chr(97 + (ord(c) + at) % 26) for at, c in enumerate(str(answer))) + ">"
        self.answers[tag] = answer
        return tag

    def _choice(self, body, opening):
        wording = f"{opening} of {tagged(body, 'article')[0]}, which holds {self._remember('Second')}?"
        options = ["First", "Second", "Third", "Fourth"]
        return {"question": wording, "options": options, "explanation": "It does. The answer is B.", "answer": "B"}

    def _bridges(self, body):
        data = {one["table"]: one for one in tagged(body, "data")}
        cells = {name: dict(zip(d["columns"], zip(*d["rows"], strict=True), strict=True)) for name, d in data.items()}
        with closing(sqlite3.connect(":memory:")) as db:
            for name, one in data.items():
                db.execute(f"CREATE TABLE {name} ({', '.join(map(json.dumps, one['columns']))})")
                db.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(one['columns']))})", one["rows"])
            for first, second in permutations("ab"):
                ours, theirs = cells[first], cells[second]
                key, other = max(
                    product(list(ours)[:2], list(theirs)[:2]), key=lambda k: _shared(ours[k[0]], theirs[k[1]])
                )
                x, y = (
                    [c for c, v in side.items() if not isinstance(v[0], str | None)][-1:] for side in (ours, theirs)
                )
                if not (x and y):
                    continue
                pick = f'SELECT "{key}" FROM {first} ORDER BY "{x[0]}" LIMIT 1'
                sql = f'SELECT "{y[0]}" FROM {second} WHERE "{other}" = ({pick})'
                for (answer,) in db.execute(sql).fetchmany(1):
                    tag = self._remember(answer)
                    wording = f"Take the least {x[0]} in [{first}]. What is its {y[0]} in [{second}] {tag}?"
                    told = {"explanation": f"It is {answer}.", "answer": str(answer), "skill": "bridge"}
                    yield {"question": wording, "sql": sql, **told}


def _shared(ours, theirs):
    named = isinstance(ours[0], str) or (isinstance(ours[0], int) and ours[0] > 1900)
    return named * len(set(ours) & set(theirs))
