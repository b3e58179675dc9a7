"""A taxonomy of topics, as a data file."""

from __future__ import annotations

from importlib.resources import files
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from vqaforge.core.document import OTHER
from vqaforge.core.errors import UsageError
from vqaforge.core.paths import user_path
from vqaforge.core.toml import read_toml
from vqaforge.recipe.expressions import Expressions

_Name = Annotated[str, Field(min_length=1)]


class Rule(BaseModel):
    """One subtopic, and the articles that belong to it."""

    model_config = ConfigDict(extra="forbid", frozen=True, serialize_by_alias=True)

    subject: tuple[_Name, _Name] = Field(alias="is")
    classes: tuple[_Name, ...] = ()
    description: Expressions = ()
    infobox: Expressions = ()
    labels: tuple[Annotated[Expressions, Field(min_length=1)], ...] = ()
    title: Expressions = ()
    category: Expressions = ()
    heading: Expressions = ()


class Taxonomy(BaseModel):
    """The rules, in order. data/topics.toml says how they are applied."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Literal[1] = 1
    climb: Annotated[int, Field(ge=0, le=10)] = 3
    ignored_categories: Expressions = ()
    category_share: Annotated[float, Field(ge=0, le=1)] = 0
    rule: Annotated[tuple[Rule, ...], Field(min_length=1)]

    @property
    def topics(self) -> list[str]:
        return list(dict.fromkeys([*(rule.subject[0] for rule in self.rule), OTHER]))


def load_taxonomy(path: str = "") -> Taxonomy:
    """The taxonomy in a file, or with no path the one that ships."""
    source = user_path(path) if path else files("vqaforge") / "data" / "topics.toml"
    try:
        return Taxonomy.model_validate(read_toml(source, f"The taxonomy {path}", "Check topics.taxonomy."))
    except ValidationError as error:
        first = error.errors()[0]
        where = " ".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        raise UsageError(
            f"The taxonomy {path} is wrong at `{where}`: {first['msg'].removeprefix('Value error, ')}.",
            'Each [[rule]] has is = ["Topic", "Subtopic"], and lists named classes, description, infobox, title, '
            "category or heading. Its labels are a list of lists.",
        ) from None
