"""Tasks for lmms-eval and Inspect. Both give a model the evidence, and score its reply with `scoring.py`."""

from __future__ import annotations

import ast
import inspect
import json
import sys
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path

from vqaforge.evaluate.wording import CHOICE, OPEN
from vqaforge.export.card import Attribution, FormatNotes
from vqaforge.export.chat import answer_key, system_turn, user_parts
from vqaforge.export.files import template, write_lines, write_text
from vqaforge.export.parquet import image_cell, write_shards
from vqaforge.export.rows import MAKEUP, Columns, JsonRow, makeup, strings
from vqaforge.export.selection import Selection
from vqaforge.llm.prompts import load_prompts

_PLACEHOLDER = "# LIFTED\n"
_REPLACED = {"Levenshtein"}  # the template has its own, so that the module needs only the standard library
_COLUMNS: Columns = {
    **strings("id split question check document answer_source"),
    **{name: ["string"] for name in ("prompt", "options", "answers")},
    "images": ["image"],
}
_YAML = """task: {task}
dataset_path: parquet
dataset_kwargs:
  data_files:
    test: {shards}
test_split: test
output_type: generate_until
doc_to_visual: !function utils.doc_to_visual
doc_to_text: !function utils.doc_to_text
doc_to_messages: !function utils.doc_to_messages
doc_to_target: !function utils.doc_to_target
process_results: !function utils.process_results
generation_kwargs:
  max_new_tokens: {tokens}
  temperature: 0
  do_sample: false
  until: []
metric_list:
{metrics}metadata:
  version: {version}
"""
_METRIC = "  - metric: {}\n    aggregation: mean\n    higher_is_better: {}\n"
_SCORED = """`scoring.py` reads a reply as `vqaforge score` does, and never guesses a letter. A reply that it cannot
read counts as wrong, and as `unparsed`."""
_LMMS = """```sh
lmms-eval --include_path path/to/this/folder --tasks {task} --model MODEL
```

That task has every question. For one split: {others}. """
_INSPECT = """```sh
inspect eval task.py --model MODEL  # in this folder. For one split, add: -T split={split}
```

"""


def scoring_module() -> str:
    """Return the source of `scoring.py`, lifted out of our own marking code so that the two cannot differ."""
    lifted: dict[str, str] = {}
    _lift("vqaforge.evaluate.marking", "mark", lifted, set())
    imports = sorted({code for code in lifted.values() if code.startswith(("import ", "from "))})
    definitions = dict.fromkeys(code for code in lifted.values() if code not in imports)
    return template("scoring.py").replace(_PLACEHOLDER, "\n\n\n".join(["\n".join(imports), *definitions]) + "\n")


def _lift(module: str, name: str, lifted: dict[str, str], seen: set[tuple[str, str]]) -> None:
    """Add a module's definition of a name, after all that it uses. A name that it does not define is a local one."""
    if (module, name) in seen or name in _REPLACED:
        return None
    seen.add((module, name))
    source, definitions = _definitions(module)
    if (node := definitions.get(name)) is None:
        return None
    if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("vqaforge."):
        return _lift(str(node.module), name, lifted, seen)
    if isinstance(node, ast.Import | ast.ImportFrom):
        origin = str(node.module) if isinstance(node, ast.ImportFrom) else name
        if origin.partition(".")[0] not in sys.stdlib_module_names:
            raise ImportError(f"marking uses {origin}, which a task cannot count on")
        code = f"from {origin} import {name}" if isinstance(node, ast.ImportFrom) else f"import {name}"
    else:
        for used in _names(node):
            _lift(module, used, lifted, seen)
        start = min(one.lineno for one in (node, *getattr(node, "decorator_list", ())))
        code = "\n".join(source[start - 1 : node.end_lineno])
    if lifted.setdefault(name, code) != code:
        raise ImportError(f"marking uses two things named {name}")
    return None


@cache
def _definitions(module: str) -> tuple[list[str], dict[str, ast.stmt]]:
    source, definitions = inspect.getsource(import_module(module)), dict[str, ast.stmt]()
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            definitions[node.name] = node
        elif isinstance(node, ast.Import | ast.ImportFrom):
            definitions |= {alias.name: node for alias in node.names}
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            stored = (one for one in ast.walk(node) if isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store))
            definitions |= {one.id: node for one in stored}
    return source.split("\n"), definitions


def _names(node: ast.AST) -> Iterator[str]:
    """Yield the names that a node reads when it runs, which leaves out its annotations."""
    if isinstance(node, ast.Name):
        yield node.id
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in ("annotation", "returns"):
                yield from _names(child)


def write_lmms(selection: Selection, folder: Path, _: Attribution) -> FormatNotes:
    """Write one lmms-eval task for all the questions, and one for each split."""
    task = f"vqaforge_{selection.slug}"
    columns = _COLUMNS | ({} if selection.of_images else MAKEUP)
    tasks = {
        f"{task}_{split}": write_shards(folder, f"data/{split}", columns, _docs(selection, split))
        for split in selection.counts
    }
    metrics = {**({"anls": "true"} if selection.of_images else {}), "accuracy": "true", "unparsed": "false"}
    fields = {
        "tokens": load_prompts()[OPEN if selection.of_images else CHOICE].max_tokens,
        "metrics": "".join(_METRIC.format(*metric) for metric in metrics.items()),
        "version": json.dumps(selection.release.manifest.version),
    }
    for name, shards in (tasks | {task: [shard for own in tasks.values() for shard in own]}).items():
        write_text(folder / f"{name}.yaml", _YAML.format(task=name, shards=json.dumps(shards), **fields))
    write_text(folder / "utils.py", template("utils.py"))
    write_text(folder / "scoring.py", scoring_module())
    return FormatNotes(_LMMS.format(task=task, others=", ".join(f"`{name}`" for name in tasks)) + _SCORED)


def write_inspect(selection: Selection, folder: Path, _: Attribution) -> FormatNotes:
    """Write an Inspect task. The samples are in Inspect's own form, so that another task can load them too."""
    write_lines(folder / "samples.jsonl", _samples(selection, folder))
    write_text(folder / "task.py", template("task.py").replace("TASK_NAME", f"vqaforge_{selection.slug}"))
    write_text(folder / "scoring.py", scoring_module())
    return FormatNotes(_INSPECT.format(split=[*selection.counts][-1]) + _SCORED)


def _docs(selection: Selection, split: str) -> Iterator[JsonRow]:
    """Yield lmms-eval's rows. Many of its models take no system turn, so the instruction ends the prompt."""
    instruction = system_turn(selection)["content"]
    for question in selection.questions(split):
        parts = list(user_parts(selection, question))
        parts[-1]["text"] += f"\n\n{instruction}"
        yield {
            **question.model_dump(include={"id", "split", "question", "check"}),
            **answer_key(question),
            **makeup(selection, question),
            "prompt": [part.get("text", "") for part in parts],
            "images": [image_cell(selection, part["image"]) for part in parts if "image" in part],
        }


def _samples(selection: Selection, folder: Path) -> Iterator[JsonRow]:
    system = system_turn(selection)
    for question in selection.questions():
        content = [
            {"type": "image", "image": selection.copy(part["image"], folder, "images")}
            if "image" in part
            else {"type": "text", **part}
            for part in user_parts(selection, question)
        ]
        metadata = answer_key(question) | question.model_dump(include={"split", "check", "topic", "pair_type", "skill"})
        metadata |= makeup(selection, question)
        message = {"role": "user", "content": content}
        yield {"id": question.id, "input": [system, message], "target": metadata["answers"], "metadata": metadata}
