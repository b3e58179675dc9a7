from vqaforge.core.errors import Rejected
from vqaforge.recipe import load_recipe
from vqaforge.store.cache import Cache, Result
from vqaforge.tasks.engine.stage import Stage, result_key, work_shard
from vqaforge.tasks.wiki.pair import PAIR
from vqaforge.tasks.wiki.prove import PROVE


def test_a_crash_on_one_article_is_a_reject_that_is_never_reused(tmp_path):
    def halve(work, number):
        if number == 3:
            raise Rejected("odd")
        return 12 // number

    numbers = Stage("numbers", "articles", int)
    stage, recipe, cache = Stage("halve", "articles", int, halve, (numbers,)), load_recipe(), Cache(tmp_path)
    inputs = [
        (ref,) for ref in cache.write("n", [Result(str(n), f"Article {n}", numbers.encode(n)) for n in (0, 3, 4)])
    ]
    refs = work_shard(stage, inputs, recipe, None, tmp_path)
    assert [(reject.item, reject.reason) for reject in cache.rejects(refs)] == [
        ("Article 0", "error"),
        ("Article 3", "odd"),
    ]
    assert [stage.decode(payload) for _, payload in cache.payloads(refs[2:])] == [3]
    assert [result_key(one) in cache.index(stage.folder(recipe)) for one in inputs] == [False, True, True]


def test_only_the_settings_that_affect_a_stage_move_its_cache():
    usual, other = load_recipe(), load_recipe("default", ["seed=1"])
    assert PAIR.folder(usual) == PAIR.folder(other)
    assert PROVE.folder(usual) != PROVE.folder(other)
