"""The flow that trains one of InfographicVQA's two baseline models, and has it answer."""

from __future__ import annotations

import time
from functools import partial
from typing import Any, cast
from uuid import UUID

import torch
from prefect import flow
from prefect.artifacts import create_markdown_artifact, create_progress_artifact, update_progress_artifact

from vqaforge.baselines.encoders import device
from vqaforge.baselines.examples import TRAIN, open_splits, read_examples
from vqaforge.baselines.loop import Phase
from vqaforge.baselines.settings import Model, load_settings
from vqaforge.baselines.training import TrainingRun
from vqaforge.core.errors import VqaforgeError
from vqaforge.core.markdown import escape, table
from vqaforge.core.plural import counted
from vqaforge.store.opening import open_store
from vqaforge.tasks.engine.task_runner import TaskRunner

_LINES = 20  # in a phase's log


@flow(name="train", flow_run_name="{model} ({preset})")
def train(
    model: Model,
    sources: list[str],
    store: str,
    preset: str = "paper",
    overrides: list[str] | None = None,
    images: str | None = None,
    columns: list[str] | None = None,
) -> dict[str, Any]:
    """Train on the training split, and answer the questions of every other."""
    tasks, root = TaskRunner(), open_store(store)
    progress, settings = tasks.progress, load_settings(model, preset, overrides or ())
    parts = open_splits(sources, root, images, columns or ())

    def watch(stage: str, items: str) -> partial[None]:
        progress.items = items
        progress.started(stage)
        return partial(progress.advanced, stage)

    examples = tasks.call(
        "read",
        lambda: {split: read_examples(one, settings.visual, watch("read", "images")) for split, one in parts.items()},
    )
    training, splits = TrainingRun(model, settings, root, examples[TRAIN]), {}

    def predict(split: str) -> None:
        answers = training.answer(examples[split], watch("predict", "questions"))
        splits[split] = training.save_predictions(split, parts[split], answers)

    with root.lock(f"train-{training.name}", lambda host: progress.doing(f"Waiting for the same training on {host}.")):
        try:
            progress.started("loading the model")
            tasks.call("load", training.load)
            if settings.visual:
                tasks.call("features", partial(training.extract_features, examples, watch("features", "images")))
            for phase in training.phases:
                watch(phase.name, "steps")
                tasks.call(phase.name, partial(_fit, training, phase, tasks))
            for split in (split for split in parts if split != TRAIN):
                tasks.call("predict", partial(predict, split))
        except (torch.OutOfMemoryError, MemoryError):
            remedy = f"Pass a smaller --set at_once than {settings.at_once}; the batch stays as it is."
            raise VqaforgeError(f"The {device().type} has run out of memory.", remedy) from None
        tasks.call("artifacts", partial(_post, splits))
        return training.finish(splits)


def _fit(training: TrainingRun, phase: Phase, tasks: TaskRunner) -> None:
    progress, tell, first = tasks.progress, tasks.tell, training.trainer.done.get(phase.name, 0)
    bar = create_progress_artifact(100 * first / phase.steps, description=f"Steps of {phase.name}")
    losses, started = list[float](), time.monotonic()

    def on_step(done: int, total: int, loss: float) -> None:
        losses.append(loss)
        progress.advanced(phase.name, done, total)
        if done * _LINES % total < _LINES:
            left = (time.monotonic() - started) / (done - first) * (total - done) / 60
            tell(
                f"{phase.name}: step {done:,} of {total:,}, loss {sum(losses) / len(losses):.3f}, {left:,.1f} min left"
            )
            losses.clear()
            update_progress_artifact(cast(UUID, bar), 100 * done / total)

    resumed = f"; the checkpoint has {first:,} of them" * bool(first)
    work = f"{counted(phase.steps, 'step')} on {counted(len(phase.items), 'example')}"
    tell(f"{phase.name}: {work}, on the {device().type}{resumed}")
    training.trainer.fit(phase, on_step)


def _post(splits: dict[str, Any]) -> None:
    rows = [
        (
            escape(split),
            one["questions"],
            *("-" if one[name] is None else f"{one[name]:.3f}" for name in ("anls", "accuracy")),
        )
        for split, one in splits.items()
    ]
    scores = table(("Split", "Questions", "ANLS", "Accuracy"), rows)
    create_markdown_artifact(scores, key="scores", description="The trained model on images that it has not seen")
