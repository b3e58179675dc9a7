"""Run in Inspect's environment: each exported task with the mock model, which always gives the reply named after it."""

import json
import sys
from contextlib import chdir
from pathlib import Path

from inspect_ai import eval
from inspect_ai.dataset import json_dataset
from inspect_ai.model import ModelOutput, ModelUsage, get_model


def run(folder, reply):
    images = []

    def answer(messages, *_):
        images.extend(part.image[:22] for part in messages[-1].content if part.type == "image")
        output = ModelOutput.from_content("mockllm", reply)
        output.usage = ModelUsage()  # else the mock downloads a tokenizer to count with
        return output

    with chdir(folder):
        [log] = eval("task.py", get_model("mockllm/model", custom_outputs=answer), display="none", log_dir=logs)
    return {
        "status": log.error.message if log.error else log.status,
        "means": {one.name: one.metrics["mean"].value for one in log.results.scores} if log.results else None,
        "images": images,
        "loaded": len(json_dataset(f"{folder}/samples.jsonl")),
    }


logs = str(Path("logs").absolute())
Path("results.json").write_text(json.dumps([run(*pair) for pair in zip(sys.argv[1::2], sys.argv[2::2], strict=True)]))
