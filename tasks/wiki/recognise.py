"""The recognise stage: which figures are charts and data maps."""

from __future__ import annotations

from typing import Any

from vqaforge.core.privacy import without_folders
from vqaforge.recipe import Recipe
from vqaforge.release.figures import Gallery
from vqaforge.tasks.engine.build import Build
from vqaforge.tasks.engine.stage import Stage, Work
from vqaforge.tasks.wiki.download import DOWNLOAD
from vqaforge.wiki.figures.candidates import Candidates
from vqaforge.wiki.figures.classifier import ENCODER, ClassifierUnavailable
from vqaforge.wiki.figures.gallery import make_gallery
from vqaforge.wiki.figures.recognise import classifier_models

_INSTEAD = {
    "imagenet": ("head", f"Pictures are sorted by vqaforge's own head on {ENCODER} instead"),
    "head": ("none", "Pictures are left out"),
}


def _seeks_diagrams(recipe: Recipe) -> bool:
    return recipe.figures.diagrams and recipe.confirms and recipe.allows_judged


def _recognise(work: Work, found: Candidates) -> Gallery | None:
    settings = work.recipe.figures.model_copy(update={"classifier": work.given})
    gallery = make_gallery(found, settings, work.blobs, work.reject, drawings=_seeks_diagrams(work.recipe))
    work.kept, work.note = len(gallery.figures), "pictures" * bool(found.figures)
    return gallery if gallery.figures else None


RECOGNISE = Stage(
    "recognise",
    "images",
    Gallery,
    _recognise,
    (DOWNLOAD,),
    settings=lambda recipe: (recipe.figures.imagenet_model, _seeks_diagrams(recipe)),
    code=("figures", "images", "models/figures.py", "models/hub.py", "pages/charts", "data/figure-head.json"),
    packages=("matplotlib", "pillow", "resvg-py"),
)


def recognise(build: Build) -> dict[str, Any]:
    """Sort with the recipe's classifier, or else the next best. Returns what the manifest says of it."""
    settings = build.recipe.figures
    models = classifier_models(settings)
    classifier: str = settings.classifier
    while True:
        try:
            build.run(RECOGNISE, classifier)
        except ClassifierUnavailable as error:
            build.lacks.add(f"the image classifier {without_folders(models[classifier] or classifier)}")
            classifier, instead = _INSTEAD[classifier]
            build.warn(f"{error.cause}\n{instead}, and the manifest says so.")
        else:
            ran = any(ref.note for ref in build.done[RECOGNISE.name].results)
            fallback = None if classifier == settings.classifier else classifier
            return {
                "requested": models[settings.classifier],
                "used": models[classifier] if ran else None,
                "fallback": fallback,
            }
