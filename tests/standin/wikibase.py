"""The stand-in's Wikidata."""

import re

from standin.action import ApiError, values


def answer(wiki, asked):
    if asked.get("action") != "wbgetentities":
        raise ApiError("badvalue", 'Unrecognized value for parameter "action".')
    ids, entities = values(asked, "ids"), {}
    if not ids and not (asked.get("titles") and re.fullmatch(r"[a-z_]{2,12}wik[a-z]+", asked.get("sites", ""))):
        raise ApiError("param-missing", 'Either provide the item "ids" or pairs of "sites" and "titles".')
    for id in ids:
        if not re.fullmatch(r"[QP][1-9][0-9]*", id) or int(id[1:]) >= 2**31:
            raise ApiError("no-such-entity", f'Could not find an entity with the ID "{id}".')
    for n, title in enumerate(values(asked, "titles"), 1):
        links = {id: one["sitelinks"].get(asked["sites"], {}) for id, one in wiki.entities.items()}
        ids += (found := [id for id, link in links.items() if link.get("title") == title])
        entities |= {} if found else {str(-n): {"site": asked["sites"], "title": title, "missing": ""}}
    for id in ids[: wiki.entity_limit]:
        if (entity := wiki.entities.get(wiki.merged.get(id, id))) is None:
            entities[id] = {"id": id, "missing": ""}
            continue
        entities[id] = {part: entity[part] for part in ("type", "id", *values(asked, "props"))}
        entities[id] |= {"redirects": {"from": id, "to": entity["id"]}} if id in wiki.merged else {}
    cut = {"warnings": {"result": {"*": "This result was truncated."}}} if len(ids) > wiki.entity_limit else {}
    return cut | {"entities": entities, "success": 1}
