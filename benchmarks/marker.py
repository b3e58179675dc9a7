"""How often the marker of open answers agrees with a careful reading.

    python benchmarks/marker.py draw CORPUS/infovqa --part 0 --count 250 > real.jsonl
    python benchmarks/marker.py sample CORPUS/infovqa --part 1 --count 250 --without labelled.jsonl... > real.jsonl
    python benchmarks/marker.py keys RELEASE... --part 0 --count 250 > keys.jsonl
    python benchmarks/marker.py compare labelled.jsonl...

`draw` samples real replies, most of them hard, and `sample` takes them uniformly. `keys` samples the keys of wiki
releases, to each of which a `reply` is to be added.
Parts 0 and 1 share no question. Give each line a `label` before `compare` shows the marker's verdict.
"""

import argparse
import json
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from vqaforge.core.digest import seed_from
from vqaforge.evaluate.metrics import anls, normalize_answer, wilson
from vqaforge.llm.reading.marker import Key, mark
from vqaforge.release.versions import open_release

SHARES = {
    "equal": 0.1,
    "overlapping": 0.6,
    "near": 0.15,
    "far": 0.15,
}  # of the draw; in the submissions, most replies are equal to a key


def stratum(reply: str, answers: list[str]) -> str:
    if normalize_answer(reply) in map(normalize_answer, answers):
        return "equal"
    if any(terms(reply) & terms(answer) for answer in answers):
        return "overlapping"
    return "near" if anls(reply, answers) else "far"


def terms(text: str) -> set[str]:
    return set(re.findall(r"[0-9]+(?:\.[0-9]+)?|[^\W\d]+", text.lower().replace(",", "")))


def submitted(folder: Path, part: int) -> Iterator[dict]:
    questions = {one["questionId"]: one for one in json.loads((folder / "val.json").read_bytes())["data"]}
    for path in sorted(folder.glob("submissions/*.json")):
        for one in json.loads(path.read_bytes()):
            asked = questions[one["questionId"]]
            if seed_from(asked["question"]) % 2 == part:
                key = {"answers": asked["answers"], "wording": asked["question"]}
                key["unordered"] = "multi-span" in asked["answer_type"]
                yield {"key": key, "reply": one["answer"], "group": stratum(one["answer"], asked["answers"])}


def cases_in(paths: list[Path]) -> list[dict]:
    return [json.loads(line) for path in paths for line in path.read_text("utf-8").splitlines()]


def sample(folder: Path, part: int, count: int, without: list[Path]) -> list[dict]:
    used = {(one["key"]["wording"], one["reply"].lower()) for one in cases_in(without)}
    fresh = [one for one in submitted(folder, part) if (one["key"]["wording"], one["reply"].lower()) not in used]
    return random.Random(0).sample(fresh, count)


def draw(folder: Path, part: int, count: int) -> list[dict]:
    strata = defaultdict(list)
    for one in submitted(folder, part):
        strata[one["group"]].append(one)
    drawn = []
    for name, share in SHARES.items():
        random.Random(0).shuffle(strata[name])
        distinct = {(one["key"]["wording"], one["reply"].lower()): one for one in strata[name]}
        weight = len(strata[name]) / (wanted := round(share * count))
        drawn += [one | {"weight": weight} for one in list(distinct.values())[:wanted]]
    return drawn


def keys(releases: list[Path], part: int, count: int) -> list[dict]:
    """Draw keys of every shape in turn, so that plain whole numbers do not crowd out the rest."""
    shapes = defaultdict(list)
    for one in (one for path in releases for one in open_release(path).questions()):
        if seed_from(one.question) % 2 == part:
            right = one.options["ABCD".index(one.answer)]
            rivals = [option for option in one.options if option != right]
            shape = re.sub(r"[0-9]+", "9", right) if kind_of(right) != "text" else min(3, len(right.split()))
            key = {"answers": [right], "kind": kind_of(right), "wording": one.question, "rivals": rivals}
            shapes[shape, key["kind"]].append({"key": key, "group": key["kind"]})
    for own in shapes.values():
        random.Random(0).shuffle(own)
    return [one for row in zip_longest(*shapes.values()) for one in row if one][:count]


def kind_of(text: str) -> str:
    forms = {"date": r"(?:1[89]|20)[0-9]{2}(?:–[0-9]+)?$", "duration": r"[0-9]+:[0-9]", "number": r"[-+$]?[0-9]"}
    return next((kind for kind, form in forms.items() if re.match(form, text)), "text")


def compare(paths: list[Path], bare: bool) -> None:
    counts, agreed, differences, weights = Counter(), Counter(), Counter(), Counter()
    for case in cases_in(paths):
        fields = {name: tuple(value) if isinstance(value, list) else value for name, value in case["key"].items()}
        key = Key(**fields)._replace(**({"wording": "", "rivals": ()} if bare else {}))
        outcome = mark(case["reply"], key).outcome
        counts.update((case["group"], "all"))
        weights[outcome == case["label"]] += case.get("weight", 0)
        if outcome == case["label"]:
            agreed.update((case["group"], "all"))
        else:
            differences[f"{case['label']} marked {outcome}"] += 1
            print(f"{case['label']} marked {outcome}: {case['reply']!r} for {list(key.answers)} ({key.wording})")
    for group, count in counts.items():
        low, high = wilson(agreed[group], count)
        print(f"{group}: {agreed[group]} of {count}, {agreed[group] / count:.1%} ({low:.1%} to {high:.1%})")
    if weights.total():
        print(f"real replies, weighted as in the submissions: {weights[True] / weights.total():.1%}")
    print(dict(differences))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=("draw", "sample", "keys", "compare"))
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--part", type=int, choices=(0, 1), default=0)
    parser.add_argument("--count", type=int, default=250)
    parser.add_argument("--without", nargs="*", type=Path, default=[], help="sets whose replies `sample` leaves out")
    parser.add_argument("--bare", action="store_true", help="compare without the wording and the other options")
    given = parser.parse_args()
    if given.action == "compare":
        compare(given.paths, given.bare)
    else:
        drawn = {
            "draw": lambda: draw(given.paths[0], given.part, given.count),
            "sample": lambda: sample(given.paths[0], given.part, given.count, given.without),
            "keys": lambda: keys(given.paths, given.part, given.count),
        }[given.action]()
        for line in drawn:
            print(json.dumps(line, ensure_ascii=False))
